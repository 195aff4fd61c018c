package diagnose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spelling"
)

// roleSet has a bit for each of the pair's roles, by its place in their list.
type roleSet uint64

// bitOf is empty for a role that has no room in the set.
func (c *Diagnoser) bitOf(role recon.Role) roleSet {
	i := slices.IndexFunc(c.rules.Roles, func(spec recon.RoleSpec) bool { return spec.Name == role })
	if i < 0 {
		return 0
	}
	return 1 << i
}

// respelling is what the events have shown of how the sides spell one role.
type respelling struct {
	example recon.Sides[string]
	// needed has the normalizers for each part of the value. Only a composite key has several.
	needed []map[*spelling.Normalizer]bool
}

// readSpelling reports whether two values differ only in spelling, and notes how.
func (c *Diagnoser) readSpelling(k *signature, role recon.Role, values recon.Sides[string]) bool {
	parts, all, bit := c.partsOf(role, values), spelling.For(role), c.bitOf(role)
	if bit == 0 || values.Sender == values.Receiver || len(parts) == 0 ||
		slices.ContainsFunc(parts, func(part recon.Sides[string]) bool { return !all.Equates(part) }) {
		return false
	}
	seen := c.respellings[role]
	if seen == nil {
		seen = &respelling{example: values}
		for range parts {
			seen.needed = append(seen.needed, map[*spelling.Normalizer]bool{})
		}
		c.respellings[role] = seen
	}
	for i, part := range parts {
		if among(all, seen.needed[i]).Equates(part) {
			continue
		}
		for _, n := range all.Fewest(func(fewer spelling.Normalizers) bool { return fewer.Equates(part) }) {
			seen.needed[i][n] = true
		}
	}
	k.respelled |= bit
	return true
}

// partsOf pairs the parts of a composite key. It is empty if they do not pair up.
func (c *Diagnoser) partsOf(role recon.Role, values recon.Sides[string]) (parts []recon.Sides[string]) {
	n := len(c.mappings.Sender.Columns[role])
	if n <= 1 {
		return []recon.Sides[string]{values}
	}
	sent, received := spelling.KeyParts(values.Sender), spelling.KeyParts(values.Receiver)
	if len(sent) != n || len(received) != n {
		return nil
	}
	for i := range n {
		parts = append(parts, recon.Sides[string]{Sender: sent[i], Receiver: received[i]})
	}
	return parts
}

func among(all spelling.Normalizers, sets ...map[*spelling.Normalizer]bool) spelling.Normalizers {
	return slices.DeleteFunc(slices.Clone(all), func(n *spelling.Normalizer) bool {
		return !slices.ContainsFunc(sets, func(set map[*spelling.Normalizer]bool) bool { return set[n] })
	})
}

// valueSpellings names each text that the sides spell differently.
func (d *diagnosis) valueSpellings() {
	for _, role := range d.rules.Roles.Texts() {
		bit := d.bitOf(role)
		pick := func(e *entry) bool { return e.respelled&bit != 0 }
		n := d.sum(pick).events
		if n == 0 {
			continue
		}
		// A field that is respelled never counts as an open change, so only a status has an aspect.
		var explains aspect
		if role == recon.Status {
			explains = mismatchAspect
		}
		cause := d.name(report.ValueSpelling, explains, pick, d.describeSpelling(role, string(role)+" values", n), evidence{"respelled": float64(n)})
		cause.Role = role
		if role == recon.Status && (d.mappings.Sender.MapsStatuses || d.mappings.Receiver.MapsStatuses) {
			// The lists are applied after any SQL, and would undo it.
			cause.Safeguard = adviseStatuses
			continue
		}
		advise(cause, d.spellingLines(role))
	}
}

func (d *diagnosis) describeSpelling(role recon.Role, subject string, n uint64) string {
	seen := d.respellings[role]
	ways := among(spelling.For(role), seen.needed...).Names()
	last := len(ways) - 1
	how := ways[last]
	if last > 0 {
		how = strings.Join(ways[:last], ", ") + " and " + how
	}
	quote := func(value string) string { return strconv.Quote(ansi.Truncate(value, format.ValueWidth, "…")) }
	return fmt.Sprintf("For %s the %s differ only in %s, as in %s at the sender and %s at the receiver.",
		events(n, "", ""), subject, how, quote(seen.example.Sender), quote(seen.example.Receiver))
}

// spellingLines changes both sides alike. The events that match are not seen here, and changing one side could part them.
func (d *diagnosis) spellingLines(role recon.Role) (lines []report.ConfigLine) {
	needed := d.respellings[role].needed
	for _, side := range recon.BothSides {
		columns, others := d.mappings.Of(side).Columns[role], d.mappings.Of(side.Other()).Columns[role]
		if len(columns) != len(needed) || len(others) != len(needed) {
			return nil
		}
		var parts []recon.SQL
		changed := false
		for i, column := range columns {
			if column.SQL == "" {
				return nil
			}
			parts = append(parts, normalized(d.mappings.Of(side).Dialect, column, others[i], among(spelling.For(role), needed[i])))
			if parts[i] == "" {
				return nil
			}
			changed = changed || parts[i] != column.SQL
		}
		if changed {
			lines = append(lines, columnLine(side, role, parts...))
		}
	}
	return lines
}

func normalized(dialect recon.Dialect, column, other Column, needed spelling.Normalizers) recon.SQL {
	switch {
	case len(needed) == 0:
	case column.Exact && column.Scale == 0 && !slices.Contains(needed, spelling.NoDashes) && !slices.Contains(needed, spelling.NoZeros):
		// An integer is spelled plainly already, but for a minus sign and the number 0.
		return column.SQL
	case (column.Type == "UUID" || other.Type == "UUID") && !slices.Contains(needed, spelling.Lower):
		// Text is compared with a UUID in any letter case, but not with its text.
		needed = append(needed, spelling.Lower)
	}
	return needed.SQL(dialect, column.SQL, column.Type)
}
