package mcpb

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

var release = []Server{
	{System: "windows", CPU: "arm64"}, {System: "windows", CPU: "amd64"},
	{System: "darwin", CPU: "arm64"}, {System: "darwin", CPU: "amd64"},
}

func TestManifestDeclaresTheSystemsThatItHas(t *testing.T) {
	m := newManifest("kb", nil, needed(release), time.Date(2027, 1, 2, 0, 1, 5, 0, time.UTC))
	if !slices.Equal(m.Compatibility.Platforms, []string{"darwin", "win32"}) || m.Version != "2027.102.65" {
		t.Errorf("the manifest is %+v", m)
	}
	if got := m.Server.Config.Overrides["win32"].Command; got != "${__dirname}/server/windows-amd64/knolo-mcp.exe" {
		t.Errorf("Windows starts %s", got)
	}
}

func TestTheShellChoosesTheCPU(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no POSIX shell")
	}
	dir, servers := t.TempDir(), needed(release)[:2]
	script := func(path, text string, mode os.FileMode) {
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+text), mode); err != nil {
			t.Fatal(err)
		}
	}
	script("uname", "echo $MACHINE", 0o700)
	for _, server := range servers {
		script(server.path(), "echo "+server.CPU, 0o600)
	}
	start := launchOf(servers)
	start.Args[len(start.Args)-1] = dir
	for machine, want := range map[string]string{"x86_64": "amd64", "arm64": "arm64", "aarch64": "arm64"} {
		cmd := exec.Command(start.Command, start.Args...)
		cmd.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "MACHINE=" + machine}
		if output, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(output)) != want {
			t.Errorf("on %s: %v, %s", machine, err, output)
		}
	}
}
