package configedit

import (
	"fmt"
	"maps"
	"regexp"

	"github.com/knolomcp/knolo-mcp/internal/files/jsondoc"
)

// policyKeys has the keys that a server heeds. Their values are the policy package's to judge.
var policyKeys = jsondoc.NewSchema(`{
	"$schema": "https://json-schema.org/draft/2020-12/schema",
	"additionalProperties": false,
	"properties": {"version": {}, "default": {}, "rules": {"items": {
		"additionalProperties": false,
		"properties": {"effect": {}, "action": {}, "principal": {}, "kind": {}}
	}}}
}`)

var commentKey = regexp.MustCompile(`(?i)\A(?:[_$]*(?:comment|description|note)s?\d*\z|\$schema\z|//|#)`)

// checkPolicyKeys reports a key that a server ignores, as Knolo does. Its author
// most likely meant a restriction by it.
func checkPolicyKeys(data []byte) error {
	value, err := jsondoc.Parse(data, jsondoc.Options{})
	if err != nil {
		return err
	}
	keys := withoutComments(value)
	rules, _ := keys["rules"].([]any)
	for _, rule := range rules {
		withoutComments(rule)
	}
	if err = policyKeys.Check(value); err == nil {
		_, err = jsondoc.Parse(data, jsondoc.Options{DistinctKeys: true})
	}
	if err != nil {
		return &ignoredKeyError{err}
	}
	return nil
}

// withoutComments deletes the comments of an object, and returns it.
func withoutComments(object any) map[string]any {
	members, _ := object.(map[string]any)
	maps.DeleteFunc(members, func(key string, _ any) bool { return commentKey.MatchString(key) })
	return members
}

type ignoredKeyError struct{ error }

func (e *ignoredKeyError) Error() string {
	return fmt.Sprintf("%v. A server ignores such a key, so the policy may allow more than it seems to", e.error)
}
