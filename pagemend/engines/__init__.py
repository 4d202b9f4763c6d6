"""What turns a page into text. Each module or package here that defines an `Engine` adds one."""
