package process

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a Job Object. The system ends its processes when its handle closes,
// however Dowser ends.
type tree struct {
	job     windows.Handle
	closing sync.Once
}

// startTree keeps the child from opening a console window or getting Ctrl-C.
// It starts suspended, so that it can start nothing outside the job.
func startTree(command *exec.Cmd) (*tree, error) {
	command.SysProcAttr = &syscall.SysProcAttr{
		HideWindow: true, CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED,
	}
	if extension := strings.ToLower(filepath.Ext(command.Path)); extension == ".cmd" || extension == ".bat" {
		line, lineErr := batchCommandLine(command.Path, command.Args[1:])
		system, systemErr := windows.GetSystemDirectory()
		if err := errors.Join(lineErr, systemErr); err != nil {
			return nil, err
		}
		command.Path, command.SysProcAttr.CmdLine = filepath.Join(system, "cmd.exe"), line
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("creating a job: %w", err)
	}
	t := &tree{job: job}
	if err := command.Start(); err != nil {
		t.kill()
		return nil, err
	}
	if err := t.adopt(uint32(command.Process.Pid)); err != nil {
		t.kill()
		_, _ = command.Process.Kill(), command.Wait()
		return nil, fmt.Errorf("putting the command in a job: %w", err)
	}
	return t, nil
}

func (t *tree) adopt(pid uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	child, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, pid)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(child) }()
	if err := windows.AssignProcessToJobObject(t.job, child); err != nil {
		return err
	}
	return resume(pid)
}

// resume has to look for the child's one thread, whose handle os/exec has closed.
func resume(pid uint32) error {
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(threads) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil && entry.OwnerProcessID != pid; {
		err = windows.Thread32Next(threads, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	_, err = windows.ResumeThread(thread)
	return errors.Join(err, windows.CloseHandle(thread))
}

// terminate is kill: a program with no console or window cannot be asked to end.
func (t *tree) terminate() { t.kill() }

func (t *tree) release(func() bool) { t.kill() }

func (t *tree) kill() {
	t.closing.Do(func() { _, _ = windows.TerminateJobObject(t.job, 1), windows.CloseHandle(t.job) })
}

// askLoginShell has nothing to add: every program gets the user's variables.
func askLoginShell(context.Context, []string) []string { return nil }
