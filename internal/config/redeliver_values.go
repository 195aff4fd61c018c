package config

import (
	"errors"
	"regexp"
	"strings"

	"whrecon/internal/recon"
)

// ImportFile is the layout of a file for a tracker's import.
type ImportFile struct {
	// Columns are placeholders' names.
	Columns []string
	// Header is empty when the file has none.
	Header    []string
	Delimiter rune
	// Chunk is the most rows in one file.
	Chunk int
}

// maxChunk bounds memory: a file's events are all looked at and claimed together.
const maxChunk = 20_000

var importFileFields = fields[ImportFile]{
	{"columns", func(v value, f *ImportFile) (err error) { f.Columns, err = readTexts(v); return err }},
	{"header", func(v value, f *ImportFile) (err error) { f.Header, err = readTexts(v); return err }},
	scalar("delimiter", parseDelimiter, func(f *ImportFile) *rune { return &f.Delimiter }),
	scalar("chunk", countUpTo(maxChunk), func(f *ImportFile) *int { return &f.Chunk }),
}

func readImportFile(v value, r *Redeliver) error {
	r.File = &ImportFile{Delimiter: ',', Chunk: 10_000}
	if err := importFileFields.read(v, r.File); err != nil {
		return err
	}
	switch columns, titles := len(r.File.Columns), len(r.File.Header); {
	case columns == 0:
		return v.missing("columns", "list each column's placeholder, as in [click_id, amount, currency, event_id, status]")
	case titles != 0 && titles != columns:
		return v.errorf("header has %d titles and columns has %d; give a title for each column, or leave header out", titles, columns)
	}
	return nil
}

func readTexts(v value) ([]string, error) {
	if !v.isList() {
		return nil, v.errorf("takes a list with an item for each column, as in [click_id, amount]")
	}
	var texts []string
	for _, item := range v.items() {
		if item.isMapping() {
			return nil, item.errorf("takes a name with no braces, as in [click_id, amount]")
		}
		text, err := item.text()
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func parseDelimiter(text string) (rune, error) {
	delimiters := map[string]rune{",": ',', "comma": ',', ";": ';', "semicolon": ';', "|": '|', "pipe": '|', `\t`: '\t', "tab": '\t'}
	if delimiter, known := delimiters[strings.ToLower(text)]; known {
		return delimiter, nil
	}
	return 0, errors.New("is not a delimiter; write comma, semicolon, pipe or tab")
}

func readStatusWords(v value) (map[string]string, error) {
	entries, err := v.entries()
	if err != nil {
		return nil, err
	}
	words := map[string]string{}
	for _, entry := range entries {
		if words[entry.key], err = entry.text(); err != nil {
			return nil, err
		}
		if words[entry.key] == "" {
			return nil, entry.errorf(`is empty; give the receiver's word for this status, as in "approved: sale"`)
		}
	}
	return words, nil
}

var fieldName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func readFields(v value) ([]Field, error) {
	entries, err := v.entries()
	if err != nil {
		return nil, err
	}
	var list []Field
	for _, entry := range entries {
		if !fieldName.MatchString(entry.key) || v.roles().Has(recon.Role(entry.key)) {
			return nil, entry.errorf("cannot name a field; use letters, digits and _, and not a role's name")
		}
		sql, err := parsed(entry.value, parseExpression)
		if err != nil {
			return nil, err
		}
		if sql == "" {
			return nil, entry.errorf("is empty; give a column or expression of the sender's table")
		}
		list = append(list, Field{entry.key, sql})
	}
	return list, nil
}
