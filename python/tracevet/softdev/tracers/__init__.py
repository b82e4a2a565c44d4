"""One module for each folder of softdev/tracers. Each defines TRACER, and does nothing else."""
