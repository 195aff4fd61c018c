package config

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"whrecon/internal/report"
)

// Lines knows on which line each key of a config file stands.
type Lines map[string]int

// LinesOf reads a file that has loaded. It knows nothing of a pipe, which cannot be read twice.
func LinesOf(path string) Lines {
	lines := Lines{}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return lines
	}
	if text, err := readFile(path); err == nil {
		if root, err := parseYAML(path, text); err == nil {
			lines.add("", root)
		}
	}
	return lines
}

func (l Lines) add(path string, v value) {
	l[path] = v.node.Line
	if v.isList() {
		for i, item := range v.items() {
			label := strconv.Itoa(i)
			if path == "pairs" || path == "funnels" || strings.HasSuffix(path, ".stages") {
				label = pairName(item)
			}
			l.add(path+"["+label+"]", item)
		}
	}
	entries, _ := v.entries() // a scalar has none
	for _, e := range entries {
		l.add(strings.TrimPrefix(path+"."+e.key, "."), e.value)
	}
}

func pairName(pair value) (name string) {
	entries, _ := pair.entries()
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == "name" }); i >= 0 {
		name, _ = entries[i].text()
	}
	return name
}

// Find returns the longest start of key that the file has, and its line; 0 if it has none.
func (l Lines) Find(key report.Key) (found report.Key, line int) {
	for n := len(key); n > 0; n-- {
		if line, ok := l[key[:n].String()]; ok {
			return key[:n], line
		}
	}
	return nil, 0
}
