package pack

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// A BaseURL gives each document the address at which it is published. The zero
// value gives none.
type BaseURL struct{ template string }

// ParseBaseURL reads an address that holds {path} or {stem}, or after which the path goes.
func ParseBaseURL(s string) (BaseURL, error) {
	filled := strings.NewReplacer("{path}", "a", "{stem}", "a").Replace(s)
	u, err := url.Parse(filled)
	switch {
	case err != nil || u.Scheme == "" || u.Opaque != "" || u.Host == "" && u.Scheme != "file":
		return BaseURL{}, fmt.Errorf("%q is not a whole address, such as https://example.com/docs/", s)
	case u.User != nil:
		return BaseURL{}, errors.New("the address has a user name or password, which every hit would show")
	case strings.ContainsAny(filled, "{}"):
		return BaseURL{}, fmt.Errorf("%q has braces around something other than {path} or {stem}", s)
	case filled != s:
		return BaseURL{s}, nil
	}
	after := url.URL{RawQuery: u.RawQuery, Fragment: u.Fragment}
	u.RawQuery, u.Fragment = "", ""
	return BaseURL{strings.TrimSuffix(u.String(), "/") + "/{path}" + after.String()}, nil
}

// of returns a document's address, or "". Given a page, an address that leads
// to the file itself opens it there.
func (b BaseURL) of(name string, page int) string {
	if b.template == "" {
		return ""
	}
	fill := func(template string, escape func(string) string) string {
		return strings.NewReplacer("{path}", escape(name), "{stem}", escape(strings.TrimSuffix(name, path.Ext(name)))).Replace(template)
	}
	location, query, hasQuery := strings.Cut(b.template, "?")
	address := fill(location, func(name string) string { return (&url.URL{Path: "/" + name}).EscapedPath()[1:] })
	if page > 0 && !hasQuery && strings.HasSuffix(address, path.Ext(name)) && !strings.Contains(address, "#") {
		return address + "#page=" + strconv.Itoa(page)
	}
	if hasQuery {
		address += "?" + fill(query, url.QueryEscape)
	}
	return address
}
