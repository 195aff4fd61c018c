package database

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
)

// Column is a value that is read from each row.
type Column struct {
	// Role is empty for a further field.
	Role recon.Role
	// Written is its SQL as the config could have it.
	Written recon.SQL
	// Listed is false for a column that was taken because of its name.
	Listed bool

	// key is its place in the config.
	key string
	// sql can be an operand. name is set if that is a column of the table.
	sql, name string
	Type
	// clock is set for a time. dates marks one that serves a role of time, where 1970 stands for none.
	clock *clock
	dates bool
}

// noFloat stands for NULL among the bits of floats. It is a NaN that no parser gives.
const noFloat = -1

// Stored says how ClickHouse keeps the column: its type, the type that a block has
// it in, and the SQL that makes the one of the other. That is empty for text.
func (c *Column) Stored(input string) (typeName, inputType, conversion string) {
	typeName = c.stored()
	nullable := "Nullable(" + typeName + ")"
	switch {
	case c.dates:
		return Type{Kind: Instant, Scale: c.clock.scale}.stored(), "Int64", fmt.Sprintf("fromUnixTimestamp64Nano(%s, 'UTC')", input)
	case c.clock != nil:
		return nullable, "Int64", fmt.Sprintf("fromUnixTimestamp64Nano(nullIf(%s, 0), 'UTC')", input)
	case c.isFloat():
		// ClickHouse does not read a float's text exactly.
		return nullable, "Int64", fmt.Sprintf("if(%[1]s = %[2]d, NULL, reinterpretAsFloat64(%[1]s))", input, noFloat)
	case typeName == "String":
		return typeName, typeName, ""
	default:
		return nullable, "String", fmt.Sprintf("CAST(nullIf(%s, '') AS %s)", input, nullable)
	}
}

// values gathers one column of a block. Its texts share one buffer, which spares each an allocation.
type values struct {
	numbers []int64
	text    []byte
	ends    []int
}

func (v *values) take() exec.Column {
	column, text, start := exec.Column{Numbers: v.numbers, Texts: make([]string, len(v.ends))}, string(v.text), 0
	for i, end := range v.ends {
		column.Texts[i], start = text[start:end], end
	}
	v.numbers, v.text, v.ends = slices.Grow([]int64(nil), len(v.numbers)), v.text[:0], v.ends[:0]
	return column
}

// add reads a value as the server spells it.
func (c *Column) add(to *values, cell []byte) error {
	if c.clock == nil && !c.isFloat() {
		var err error
		to.text, err = c.appendText(to.text, cell)
		to.ends = append(to.ends, len(to.text))
		return c.badValue(err)
	}
	number, err := c.number(cell)
	to.numbers = append(to.numbers, number)
	return c.badValue(err)
}

func (c *Column) number(cell []byte) (int64, error) {
	switch {
	case c.clock != nil:
		nanoseconds, err := c.clock.instant(cell)
		if c.dates {
			nanoseconds = max(nanoseconds, 0)
		}
		return nanoseconds, err
	case cell == nil:
		return noFloat, nil
	default:
		bits := 64
		if c.Kind == Float32 {
			bits = 32
		}
		value, err := strconv.ParseFloat(string(cell), bits)
		return int64(math.Float64bits(value)), err
	}
}

func (c *Column) appendText(text, cell []byte) ([]byte, error) {
	switch {
	case len(cell) == 0:
	case c.Kind == HexBytes:
		return hex.AppendDecode(text, bytes.TrimPrefix(cell, []byte(`\x`)))
	case c.Kind == Bool:
		return strconv.AppendBool(text, cell[0] == 't'), nil
	case c.Kind != Decimal && c.Kind != Money:
	case strings.IndexByte("0123456789", cell[len(cell)-1]) < 0:
		return text, fmt.Errorf("%s is not a number", cell)
	case bytes.IndexByte(cell, '.') >= 0:
		// As ClickHouse spells a decimal.
		cell = bytes.TrimSuffix(bytes.TrimRight(cell, "0"), []byte("."))
	}
	return append(text, cell...), nil
}

func (c *Column) badValue(err error) error {
	if err == nil {
		return nil
	}
	return exec.BadRow(recon.Usagef("%s: %w; map an expression that gives NULL for such a row", c.key, err))
}
