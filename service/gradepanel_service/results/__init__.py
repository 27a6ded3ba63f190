"""An analysis in the formats of hospital systems."""
