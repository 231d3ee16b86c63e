package builtin

// tuning is applied once, to a new cluster, so that an operator can change it the same way.
func (c cluster) tuning() []string {
	if c.folder.temporary {
		return []string{
			"ALTER SYSTEM SET jit = off",
			"ALTER SYSTEM SET shared_buffers = '64MB'",
			"ALTER SYSTEM SET max_connections = 300",
			"ALTER SYSTEM SET max_prepared_transactions = 1",
			"ALTER SYSTEM SET min_wal_size = '32MB'",
			"ALTER SYSTEM SET max_wal_size = '256MB'",
			"ALTER SYSTEM SET full_page_writes = off",
		}
	}

	return []string{
		"ALTER SYSTEM SET jit = off",
		"ALTER SYSTEM SET shared_buffers = '256MB'",
		// A burst should not force a checkpoint while it runs.
		"ALTER SYSTEM SET max_wal_size = '4GB'",
	}
}

// guarantees are the arguments that uphold the package's promises. No configuration file overrides them.
func (c cluster) guarantees() []string {
	fsync := "on"
	if c.folder.temporary {
		fsync = "off"
	}

	arguments := []string{
		"--fsync=" + fsync,

		// PostgreSQL works in its data directory, so "." is short however long the real path is.
		"--listen_addresses=",
		"--unix_socket_directories=.",
		"--port=" + port,

		"--logging_collector=off",
		"--log_destination=stderr",
		"--log_line_prefix=",
		"--lc_messages=C",

		// An error's text, detail and statement can each quote a row. The client gets them anyway.
		"--log_min_messages=log",
		"--log_error_verbosity=terse",
		"--log_min_error_statement=panic",
	}

	if !c.folder.temporary {
		// The connection budget then keeps nothing for other replicas.
		arguments = append(arguments, "--dakik.builtin=on")
	}

	if c.account != nil {
		// The default puts segments in /dev/shm, where the account's other processes could open them.
		arguments = append(arguments, "--dynamic_shared_memory_type=mmap")
	}

	return arguments
}
