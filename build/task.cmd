@echo off
rem Runs Task (taskfile.dev): the one on PATH, else a pinned one that Go builds once.
setlocal
cd /d "%~dp0.."

set "TASK=task.exe"
where /q task.exe && goto run

set /p TASK_PIN=<build\task-version
set "TOOLS=%CD%\build\tools\task-%TASK_PIN%"
set "TASK=%TOOLS%\task.exe"
if exist "%TASK%" goto run

echo Building Task %TASK_PIN% into build\tools. This happens once and takes about a minute. 1>&2
setlocal
set "GOBIN=%TOOLS%"
set "CGO_ENABLED=0"
go install "-gcflags=all=-N -l -dwarf=false" -gcflags=std= "-ldflags=-s -w" github.com/go-task/task/v3/cmd/task@%TASK_PIN% || exit /b 1
endlocal

:run
"%TASK%" %*
exit /b %ERRORLEVEL%
