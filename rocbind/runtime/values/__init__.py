"""Host values: their checks, their C forms, and arithmetic on shapes."""
