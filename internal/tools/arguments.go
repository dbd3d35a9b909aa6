package tools

import (
	"slices"
	"unicode/utf8"
)

// checkText checks an argument that must be present.
func checkText(name, value string, maxBytes int) error {
	switch {
	case value == "":
		return invalid("%s is empty", name)
	case len(value) > maxBytes:
		return invalid("%s has %d bytes, and the limit is %d; shorten it", name, len(value), maxBytes)
	case !utf8.ValidString(value):
		return invalid("%s is not UTF-8", name)
	}
	return nil
}

// checkName checks an id, path or cursor that must be present.
func checkName(name, value string) error { return checkText(name, value, MaxNameBytes) }

// checkImageID checks an id that [UseImage] has had its chance to fill in.
func checkImageID(name, id string) error {
	if id == "" {
		return invalid("%s is needed unless exactly one image is open to you; take it from a hit or from knolo_status", name)
	}
	return checkName(name, id)
}

func checkOptionalName(name, value string) error {
	if value == "" {
		return nil
	}
	return checkName(name, value)
}

func checkImageIDs(ids []string) error {
	seen := map[string]bool{}
	for _, id := range ids {
		if err := checkName("an id in imageIds", id); err != nil {
			return err
		}
		if seen[id] {
			return invalid("imageIds names %.80q twice", id)
		}
		seen[id] = true
	}
	return nil
}

func checkAtLeast(name string, value *int, least int) error {
	if value != nil && *value < least {
		return invalid("%s must be at least %d", name, least)
	}
	return nil
}

// checkPrefix checks a path filter, and takes the usual names of the top folder as none.
func checkPrefix(path *string) error {
	if slices.Contains([]string{".", "./", "/"}, *path) {
		*path = ""
	}
	return checkOptionalName("path", *path)
}

func valueOr(value *int, fallback int) int {
	if value == nil {
		return fallback
	}
	return *value
}

// optionalImage returns the Images of a request with an optional imageId.
func optionalImage(id string) []string {
	if id == "" {
		return nil
	}
	return []string{id}
}
