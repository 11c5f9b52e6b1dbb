"""A few kernels of our own, the same for both vendors. They are no public interface."""
