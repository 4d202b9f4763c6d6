"""Documents that other converters wrote: dividing them into pages, and writing mends back into them."""
