package setup

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/knolomcp/knolo-mcp/internal/config/configedit"
	"github.com/knolomcp/knolo-mcp/internal/files/configpath"
	"github.com/knolomcp/knolo-mcp/pin"
)

// Running describes the running program as the server of the config at path. It
// is named after the first mount that its agent may use, and after that agent unless
// it is the default one: HR's server must not take the name of everyone's.
func Running(path string, config *pin.Config) (Server, error) {
	mounts := config.OpenMounts()
	if len(mounts) == 0 {
		return Server{}, errors.New("the config's agent may use no mount, so a client would get nothing from it")
	}
	path, err := configpath.Absolute(path)
	if err != nil {
		return Server{}, err
	}
	program, err := os.Executable()
	if err != nil {
		return Server{}, err
	}
	if strings.Contains(program, string(filepath.Separator)+"go-build") {
		return Server{}, errors.New("this program is one that go run made, and will not stay for a client to start; install it with go install ./cmd/... and run that one")
	}
	server := Server{Name: mounts[0].ID, Program: program, Config: path, Packer: "knolo-pack", Windows: runtime.GOOS == "windows"}
	if config.AgentID != configedit.DefaultAgent() {
		server.Name += "-" + config.AgentID
	}
	beside := filepath.Join(filepath.Dir(program), server.Packer+filepath.Ext(program))
	if _, err := os.Stat(beside); err == nil {
		server.Packer = beside
	}
	return server, nil
}
