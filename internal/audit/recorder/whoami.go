package recorder

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"sync"
)

// localUser names the account that the process runs as. Package os/user is not
// used, because the C library behind it may ask a daemon over a socket.
var localUser = sync.OnceValue(func() string {
	accounts, _ := os.ReadFile("/etc/passwd")
	return userName(string(accounts), os.Geteuid(), os.Getenv)
})

// userName prefers the system's list to the environment, which anyone can set.
// The list lacks the users of macOS, Windows and directory services.
func userName(accounts string, uid int, getenv func(string) string) string {
	id := strconv.Itoa(uid)
	for line := range strings.Lines(accounts) {
		if fields := strings.Split(line, ":"); len(fields) > 3 && fields[2] == id {
			return fields[0]
		}
	}
	return cmp.Or(getenv("USER"), getenv("LOGNAME"), getenv("USERNAME"), id)
}

var localHost = sync.OnceValue(func() string {
	name, _ := os.Hostname() // a call is recorded without it, rather than refused
	return name
})
