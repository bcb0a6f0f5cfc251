"""Queue disciplines beyond drop-tail."""
