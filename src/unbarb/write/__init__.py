"""Writers: from a rude sentence to candidates for a civil one."""
