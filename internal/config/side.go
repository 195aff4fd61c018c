package config

import (
	"fmt"
	"strings"

	"whrecon/internal/recon"
)

var (
	tableField = scalar("table", parseTable, func(s *Side) *Table { return &s.Table })
	whereField = scalar("where", parseFilter, func(s *Side) *recon.SQL { return &s.Where })
)

var sideFields = fields[Side]{
	tableField, whereField, dsnField, statusesField,
	{"columns", func(v value, s *Side) (err error) {
		s.Columns, err = readColumns(v, v.roles())
		return err
	}},
	scalar("final", parseSwitch, func(s *Side) **bool { return &s.Final }),
	{"exponents", func(v value, s *Side) (err error) { s.Exponents, err = readExponents(v); return err }},
}

func readSide(v value, keys fields[Side], side *Side) error {
	if err := keys.read(v, side); err != nil {
		return err
	}
	if side.Table.Name == "" {
		return v.missing("table", `add it, as in "table: dwh.events"`)
	}
	return nil
}

func parseSwitch(text string) (*bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return new(true), nil
	case "false", "no", "off", "0":
		return new(false), nil
	}
	return nil, fmt.Errorf("%s is neither true nor false; write one of them, or leave the key out", shown(text))
}
