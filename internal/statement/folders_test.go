package statement

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestFoldersAreSafeAndUnique(t *testing.T) {
	plain := []string{"007", "partner-1", "Big Media, Inc", "a.b", "партнёр", "console", "statement"}
	unsafe := []string{
		"", ".", "..", "../up", "a/b", `a\b`, "a:b", "a*", ".hidden", "dot.", "space ", " space", "a\n", "\xff", "\xfe", "a\u202e", "PROGRA~1",
		"CON", "nul.txt", "com1", "LPT²", "statement.xlsx", "Statement.JSON", "acme", "ACME", "caf\u00e9", "cafe\u0301",
		strings.Repeat("x", 300), strings.Repeat("x", 301), respelled("a/b"),
	}
	names := folders(slices.Concat(plain, unsafe))
	for _, value := range plain {
		if names[value] != value {
			t.Errorf("%q became %q", value, names[value])
		}
	}
	safe, seen := regexp.MustCompile(`^\w{1,40}--[0-9a-f]{16}$`), map[string]bool{}
	for _, value := range unsafe {
		name := strings.ToLower(names[value])
		if !safe.MatchString(name) || seen[name] {
			t.Errorf("%q became %q", value, names[value])
		}
		seen[name] = true
	}
}
