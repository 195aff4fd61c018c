package config

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"whrecon/internal/recon"
)

const exampleDSN = "clickhouse://reader@localhost:9000/dwh"

var errDSNShape = errors.New("not a valid DSN (it is not shown, since it may hold a password); write it like " + exampleDSN +
	", and in a password percent-encode special characters: # as %23, % as %25, / as %2F, ? as %3F, @ as %40")

var dialects = map[string]recon.Dialect{"postgres": recon.PostgreSQL, "postgresql": recon.PostgreSQL, "mysql": recon.MySQL, "mariadb": recon.MySQL}

// Dialect says what kind of server the DSN names.
func (w Warehouse) Dialect() recon.Dialect {
	scheme, _, _ := strings.Cut(w.DSN.Reveal(), "://")
	return dialects[scheme]
}

// parseDSN checks a DSN's shape and leaves its options to the driver. No
// error repeats any part of it: in a broken one, any part may be the password.
func parseDSN(text string) (recon.Secret, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	scheme = strings.ToLower(scheme)
	native := scheme == "clickhouse" || scheme == "tcp"
	switch {
	case strings.HasPrefix(text, "$"):
		return recon.Secret{}, errors.New("variables are not expanded; put the DSN itself in " + DSNVariable)
	case !native && scheme != "http" && scheme != "https" && dialects[scheme] == recon.ClickHouse:
		return recon.Secret{}, errors.New("must start with clickhouse://, http://, https://, postgres:// or mysql://, as in " + exampleDSN)
	}
	address, query, _ := strings.Cut(rest, "?")
	authority, database, _ := strings.Cut(address, "/")
	options, err := url.ParseQuery(query)
	// A raw # / or ? ends a password early, and the driver would then show its
	// pieces as the host and the database.
	if err != nil || strings.Contains(rest, "#") || strings.Contains(database, "@") || strayAt(options) {
		return recon.Secret{}, errDSNShape
	}
	hostsAt := strings.LastIndex(authority, "@") + 1
	// net/url takes one host, and the driver a list.
	for host := range strings.SplitSeq(authority[hostsAt:], ",") {
		u, err := url.Parse(scheme + "://" + authority[:hostsAt] + host + rest[len(authority):])
		if err != nil || u.Hostname() == "" {
			return recon.Secret{}, errDSNShape
		}
		if port, err := strconv.ParseUint(u.Port(), 10, 16); (native || u.Port() != "") && (err != nil || port == 0) {
			return recon.Secret{}, errors.New("a host has no valid port; the usual ones are 9000, or 9440 with ?secure=true, 8123 for http://, 5432 for postgres:// and 3306 for mysql://")
		}
	}
	// The driver refuses https:// unless it is told twice.
	if scheme == "https" && !options.Has("secure") {
		rest = address + "?" + strings.TrimPrefix(query+"&secure=true", "&")
	}
	return recon.NewSecret(scheme + "://" + rest), nil
}

// strayAt reports an @ outside the options that may hold one.
func strayAt(options url.Values) bool {
	for name, values := range options {
		if !slices.Contains([]string{"username", "user", "password", "http_proxy"}, name) && strings.Contains(name+strings.Join(values, ""), "@") {
			return true
		}
	}
	return false
}
