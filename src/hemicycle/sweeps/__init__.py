"""Run many configurations, keep their results, and measure how much the choices matter."""
