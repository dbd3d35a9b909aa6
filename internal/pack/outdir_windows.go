package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// makeOutDir makes an output folder that is not there yet with the access list
// of source, and with its maker's right to write to it.
func makeOutDir(out, source string) error {
	if _, err := os.Lstat(out); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := makeOutDirLike(out, source); err != nil && !errors.Is(err, fs.ErrExist) { // another run may be quicker
		return fmt.Errorf("cannot make the output folder %s: %w; make it yourself, with the rights that it should have", out, err)
	}
	return nil
}

func makeOutDirLike(out, source string) error {
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return err
	}
	list := accessListOf(source)
	// Beside a folder that has just what it inherits, inheriting gives the same.
	if list == "" || list == accessListOf(filepath.Dir(out)) {
		return os.Mkdir(out, 0o777)
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P" + list + "(A;OICI;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(out)
	if err != nil {
		return err
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: descriptor}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	return windows.CreateDirectory(name, &attributes)
}

// accessListOf returns the entries of a folder's access list in SDDL, none
// marked as inherited, or "" on a file system that has no such lists.
func accessListOf(dir string) string {
	descriptor, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return ""
	}
	_, entries, found := strings.Cut(descriptor.String(), "(")
	if !found {
		return ""
	}
	return "(" + strings.ReplaceAll(entries, "ID;", ";")
}
