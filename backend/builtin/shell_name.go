package builtin

import "runtime"

// ShellName names the program that runs commands, with what a model would otherwise get wrong about it.
func ShellName() string {
	program, _ := shellProgram()
	if runtime.GOOS == "windows" {
		return program + " (Windows PowerShell 5.1, which has no && or ||)"
	}
	return program + " (POSIX sh, which may lack the features of bash)"
}
