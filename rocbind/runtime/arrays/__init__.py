"""Device memory and streams, of rocbind and of other libraries."""
