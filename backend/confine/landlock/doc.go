// Package landlock confines a command on Linux without root and without
// namespaces.
//
// The running program is started again as a supervisor. That starts the command
// under Landlock, which limits its files, and a seccomp filter, which refuses
// some system calls and passes others to the supervisor. The supervisor covers
// what Landlock cannot express: protected paths inside a writable folder, file
// modes and times, hosts, unix sockets, and other processes.
//
// A command can change its memory and its descriptors while a call waits. So
// the supervisor never checks a path or an address and then lets the call go
// on: it makes the call itself, from its own copy of the arguments, or leaves
// it to Landlock, which grants less. If the supervisor dies, those calls fail.
//
// One goroutine answers the calls in order, and owns the supervisor's state. A
// call that can block gets a goroutine, which ends with the process at the latest.
package landlock
