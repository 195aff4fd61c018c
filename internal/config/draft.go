package config

import (
	"net/url"
	"regexp"
	"strings"

	"whrecon/internal/report"
)

// ParseTable reads a table's name as a side's table key takes it.
func ParseTable(text string) (Table, error) { return parseTable(strings.TrimSpace(text)) }

var bareName = regexp.MustCompile(`^[\pL\pN_$-]+$`)

// Typed spells the table so that ParseTable reads it back.
func (t Table) Typed() string {
	quote := func(name string) string {
		if bareName.MatchString(name) {
			return name
		}
		return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
	}
	return quote(t.Database) + "." + quote(t.Name)
}

// SetName gives the pair a name that is fit for a folder and a metric label.
func (p *Pair) SetName(text string) (err error) {
	p.Name, err = parseName(text)
	return err
}

// SetZone gives the zone of a table's times that have none.
func (s *Side) SetZone(text string) (err error) {
	s.Zone, err = parseZone(text)
	return err
}

// WarehouseAt returns a warehouse with the default limits.
func WarehouseAt(dsn string) (w Warehouse, err error) {
	w = defaultWarehouse
	w.DSN, err = parseDSN(strings.TrimSpace(dsn))
	return w, err
}

var secretOption = regexp.MustCompile(`(?i)pass|pwd|secret|token|jwt|key|auth`)

// PublicDSN returns the DSN as a file may hold it, and whether a secret had to be left out.
func (w Warehouse) PublicDSN() (dsn string, cut bool) {
	address, query, _ := strings.Cut(w.DSN.Reveal(), "?")
	scheme, rest, _ := strings.Cut(address, "://")
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		rest, cut = user+rest[at:], password != ""
	}
	options, _ := url.ParseQuery(query) // parseDSN has parsed it
	for name, values := range options {
		// An @ elsewhere than in the user's name is a proxy's login.
		if secretOption.MatchString(name) || name != "username" && strings.Contains(strings.Join(values, ""), "@") {
			options.Del(name)
			cut = true
		}
	}
	return strings.TrimSuffix(scheme+"://"+rest+"?"+options.Encode(), "?"), cut
}

// Key is the path of a pair's key, as errors spell it.
func (p Pair) Key(keys ...string) report.Key {
	if p.Hop != nil {
		return p.Hop.key(keys)
	}
	return append(report.Key{"pairs[" + p.Name + "]"}, keys...)
}
