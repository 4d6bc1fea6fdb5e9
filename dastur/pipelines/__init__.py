"""The jobs, their phases and the runners."""
