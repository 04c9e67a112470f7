package confine

// candidates lists the backends, the strongest first.
func candidates() []candidate {
	return []candidate{
		{Bubblewrap, probeBubblewrap},
		{Landlock, probeLandlock},
	}
}

// systemPaths are what every command may read. They hold no socket of a service.
func systemPaths() []string {
	return []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/snap", "/sys",
		"/nix/store", "/gnu/store", "/run/current-system", "/home/linuxbrew/.linuxbrew",
		"/var/lib/dpkg", "/var/lib/ca-certificates", "/var/cache/fontconfig",
		// These are often links into /run.
		"/etc/resolv.conf", "/etc/hosts", "/etc/localtime",
	}
}
