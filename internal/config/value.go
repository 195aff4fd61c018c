package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"whrecon/internal/recon"
)

// noBreakSpace comes with text copied from a web page, and is no space to YAML.
const noBreakSpace = '\u00a0'

// value is a part of the file with the full name of its key. Scalars keep
// their typed text, whatever YAML would take them for.
type value struct {
	path string
	node *yaml.Node
	// file is the config's path, from whose folder relative paths are taken.
	file string
	// custom are the roles that the pair around it declares.
	custom recon.RoleList
}

// entry is a value in a mapping, under its lower-case key.
type entry struct {
	key string
	value
}

// at returns another part of the same file.
func (v value) at(path string, node *yaml.Node) value {
	if node.Alias != nil {
		node = node.Alias
	}
	return value{path, node, v.file, v.custom}
}

// roles lists those that the value may name.
func (v value) roles() recon.Roles { return slices.Concat(recon.DefaultRoles, v.custom).Names() }

// place names the key and the line.
func (v value) place() string {
	if v.path == "" {
		return fmt.Sprintf("line %d", v.node.Line)
	}
	return fmt.Sprintf("%s (line %d)", v.path, v.node.Line)
}

// errorf puts the place before the problem.
func (v value) errorf(format string, args ...any) error {
	return recon.Usagef("%s: %w", v.place(), fmt.Errorf(format, args...))
}

// missing reports a required key that the mapping lacks.
func (v value) missing(key, advice string) error {
	return v.at(v.pathTo(key), v.node).errorf("missing; %s", advice)
}

func (v value) pathTo(key string) string {
	if !harmless(key) {
		key = "(a key that is not shown)"
	}
	if v.path == "" {
		return key
	}
	return v.path + "." + key
}

var plainText = regexp.MustCompile(`^[\pL\pN _.,+/-]*$`)

// harmless is true of text that an error may repeat, and false of a DSN or a header pasted under the wrong key.
// The length is not in the pattern, where it would slow the start of every command.
func harmless(text string) bool {
	return utf8.RuneCountInString(text) <= 64 && plainText.MatchString(text)
}

// shown quotes typed text for an error, unless it could hold a secret.
func shown(text string) string {
	if !harmless(text) {
		return "this value"
	}
	return strconv.Quote(text)
}

func (v value) isNull() bool    { return v.node.Kind == yaml.ScalarNode && v.node.Tag == "!!null" }
func (v value) isList() bool    { return v.node.Kind == yaml.SequenceNode }
func (v value) isMapping() bool { return v.node.Kind == yaml.MappingNode }

// text returns a scalar without the space around it, and "" for null.
func (v value) text() (string, error) {
	switch {
	case v.isList():
		return "", v.errorf("takes one value, not a list; remove the brackets or dashes, or quote the value")
	case v.node.Kind != yaml.ScalarNode:
		return "", v.errorf(`takes one value, not keys; check the indentation, and quote a value that starts with { or holds ": "`)
	case !strings.HasPrefix(v.node.Tag, "!!"):
		// Otherwise "where: !is_test" would be an empty filter.
		return "", v.errorf("starts with !, which YAML reads as a tag; quote the value, and in SQL write NOT")
	case v.isNull():
		return "", nil
	}
	return strings.TrimSpace(v.node.Value), nil
}

// items returns the members of a list. Null has none, and anything else is its own only member.
func (v value) items() []value {
	if v.isNull() {
		return nil
	}
	if !v.isList() {
		return []value{v}
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.at(fmt.Sprintf("%s[%d]", v.path, i), node)
	}
	return items
}

// entries returns a mapping's own keys in order, then those merged in with <<.
// With an error about a key it returns the keys before that one.
func (v value) entries() ([]entry, error) {
	if strings.Contains(v.node.Value, ":"+string(noBreakSpace)) {
		// YAML reads such a key and its value as one piece of text.
		return nil, v.errorf("a key under it has a no-break space after its colon; use a plain space")
	}
	if !v.isMapping() {
		return nil, v.errorf(`takes keys, each written "key: value" with a space after the colon, as in config.example.yaml`)
	}
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		name := v.at(v.path, pair[0])
		if name.node.Kind != yaml.ScalarNode {
			return own, name.errorf("a key must be one word; quote a value that starts with { or [")
		}
		key := strings.ToLower(name.node.Value)
		name.path = v.pathTo(key)
		if strings.ContainsRune(key, noBreakSpace) {
			return own, name.errorf("the key or its indentation has a no-break space; use plain spaces")
		}
		if first, repeated := lines[key]; repeated {
			return own, name.errorf("already set on line %d (letter case does not tell keys apart); keep one", first)
		}
		lines[key] = name.node.Line
		if name.node.Tag == "!!merge" {
			var err error
			if merged, err = v.at(v.path, pair[1]).mergedEntries(); err != nil {
				return nil, err
			}
			continue
		}
		// A block starts below its key, and people look for the key's line.
		child := *v.at("", pair[1]).node
		child.Line = name.node.Line
		own = append(own, entry{key, v.at(name.path, &child)})
	}
	for _, e := range merged {
		if _, overridden := lines[e.key]; !overridden {
			lines[e.key] = e.node.Line
			own = append(own, e)
		}
	}
	return own, nil
}

// mergedEntries reads the value of <<, which is a mapping or a list of them.
func (v value) mergedEntries() ([]entry, error) {
	var all []entry
	for _, item := range v.items() {
		entries, err := v.at(v.path, item.node).entries()
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}
