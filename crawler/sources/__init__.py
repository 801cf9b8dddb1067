"""Where candidates come from: search services, and sites, feeds and archives that are polled."""
