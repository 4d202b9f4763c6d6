"""The pass over other converters' files that `audit`, `repair` and the repair job share."""
