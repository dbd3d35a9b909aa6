package mcpb

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/pin"
)

const (
	programName = "knolo-mcp"
	// maxProgramBytes is several times the size of an unstripped server.
	maxProgramBytes = 256 << 20
)

// systems are those that a manifest can declare, as Go names them.
var systems = []string{"darwin", "linux", "windows"}

// A Server is a build of knolo-mcp.
type Server struct {
	System, CPU string // as Go names them
	origin      string
	program     []byte
}

func (s Server) platform() string { return s.System + "/" + s.CPU }

// path is the server's place in the extension.
func (s Server) path() string {
	return "server/" + s.System + "-" + s.CPU + "/" + fileName(s.System)
}

func fileName(system string) string {
	if system == "windows" {
		return programName + ".exe"
	}
	return programName
}

func isProgram(name string) bool { return name == programName || name == fileName("windows") }

// Beside returns the server in the folder of the running program.
func Beside() ([]Server, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return nil, err
	}
	var found finder
	err = found.file(filepath.Join(filepath.Dir(self), fileName(runtime.GOOS)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s beside %s; install both programs, or name a release's folder with --binaries", programName, self)
	}
	return found.servers, err
}

// In returns the servers of a release in dir: its archives, or the folders that they unpack to.
func In(dir string) ([]Server, error) {
	var found finder
	if err := found.folder(dir, 1); err != nil {
		return nil, err
	}
	if len(found.servers) == 0 {
		return nil, fmt.Errorf("%s has no %s, and no release archive with one", dir, programName)
	}
	return found.servers, nil
}

// needed puts the servers in order, and drops a second one for Windows, where a
// manifest can start only one: Windows on arm64 runs the build for amd64.
func needed(servers []Server) []Server {
	servers = slices.SortedFunc(slices.Values(servers), func(a, b Server) int { return strings.Compare(a.platform(), b.platform()) })
	return slices.CompactFunc(servers, func(a, b Server) bool { return a.System == "windows" && b.System == "windows" })
}

type finder struct{ servers []Server }

func (f *finder) folder(dir string, depth int) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, full := entry.Name(), filepath.Join(dir, entry.Name())
		ofRelease := strings.HasPrefix(name, programName+"-")
		switch {
		case entry.IsDir():
			if depth > 0 {
				err = f.folder(full, depth-1)
			}
		case isProgram(name):
			err = f.file(full)
		case ofRelease && strings.HasSuffix(name, ".tar.gz"):
			err = f.tarArchive(full)
		case ofRelease && strings.HasSuffix(name, ".zip"):
			err = f.zipArchive(full)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) file(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	return f.add(name, file)
}

// tarArchive reads to the end, where gzip's checksum is.
func (f *finder) tarArchive(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	plain, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	members := tar.NewReader(plain)
	member, err := members.Next()
	for ; err == nil; member, err = members.Next() {
		if member.Typeflag == tar.TypeReg && isProgram(path.Base(member.Name)) {
			if err := f.add(name, members); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, plain)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (f *finder) zipArchive(name string) error {
	members, err := zip.OpenReader(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer members.Close() //nolint:errcheck // only read
	i := slices.IndexFunc(members.File, func(member *zip.File) bool {
		return member.Mode().IsRegular() && isProgram(path.Base(member.Name))
	})
	if i < 0 {
		return nil
	}
	program, err := members.File[i].Open()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return errors.Join(f.add(name, program), program.Close())
}

func (f *finder) add(origin string, from io.Reader) error {
	server, err := readServer(from)
	if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	server.origin = origin
	i := slices.IndexFunc(f.servers, func(s Server) bool { return s.platform() == server.platform() })
	if i < 0 {
		f.servers = append(f.servers, server)
	} else if !bytes.Equal(f.servers[i].program, server.program) {
		return fmt.Errorf("%s and %s are different builds for %s; keep one", f.servers[i].origin, origin, server.platform())
	}
	return nil
}

// readServer takes the system and CPU from the program's own record of its build, not from its name.
func readServer(from io.Reader) (Server, error) {
	program, err := io.ReadAll(io.LimitReader(from, maxProgramBytes+1))
	if err != nil {
		return Server{}, err
	}
	if len(program) > maxProgramBytes {
		return Server{}, fmt.Errorf("the program has more than %d MiB", maxProgramBytes>>20)
	}
	build, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil || !strings.HasSuffix(build.Path, "/cmd/"+programName) {
		return Server{}, fmt.Errorf("it is not a build of %s", programName)
	}
	// A server embeds the schema of the configs that it takes. One with another
	// schema might refuse to start, and only the colleague would find out.
	if !bytes.Contains(program, []byte(pin.Schema())) {
		return Server{}, fmt.Errorf("this %s is of another release than knolo-pack; take both from one release", programName)
	}
	server := Server{program: program}
	for _, setting := range build.Settings {
		switch setting.Key {
		case "GOOS":
			server.System = setting.Value
		case "GOARCH":
			server.CPU = setting.Value
		}
	}
	if !slices.Contains(systems, server.System) || machineNames[server.CPU] == "" {
		return Server{}, fmt.Errorf("an extension cannot run on %s", server.platform())
	}
	return server, nil
}
