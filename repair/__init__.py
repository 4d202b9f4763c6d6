"""The audit, the cascade's policy, patching, and other tools' documents."""
