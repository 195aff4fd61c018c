package database

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

const connectTimeout = 20 * time.Second

var errNoTLS = errors.New("the server does not offer TLS")

// login is what a DSN says. Nothing else has a say in where a connection goes.
type login struct {
	host, port, user, password, database string
	timeout                              time.Duration
	// options are under PostgreSQL's names, for either server.
	options map[string]string
}

// sslModes gives PostgreSQL's word for each of those that MySQL's clients take.
var sslModes = map[string]string{
	"disable": "disable", "allow": "prefer", "prefer": "prefer", "require": "require", "verify-ca": "verify-ca", "verify-full": "verify-full",
	"disabled": "disable", "preferred": "prefer", "required": "require", "verify_ca": "verify-ca", "verify_identity": "verify-full",
	"false": "disable", "skip-verify": "require", "true": "verify-full",
}

var (
	optionAliases = map[string]string{"tls": "sslmode", "ssl": "sslmode", "ssl-mode": "sslmode", "ssl-ca": "sslrootcert", "ssl-cert": "sslcert", "ssl-key": "sslkey"}
	commonOptions = []string{"sslmode", "sslrootcert", "sslcert", "sslkey", "connect_timeout", "user", "password"}
	ownOptions    = map[recon.Dialect][]string{
		recon.PostgreSQL: {"application_name", "channel_binding", "options", "row_security", "search_path", "timezone"},
		// An application's DSN often has these. They change nothing, since whrecon sets up its own session.
		recon.MySQL: {"charset", "collation", "parsetime", "time_zone"},
	}
	defaultPorts = map[recon.Dialect]string{recon.PostgreSQL: "5432", recon.MySQL: "3306"}
)

// parseLogin repeats no part of the DSN in an error: in a broken one, any part may be the password.
func parseLogin(server config.Warehouse) (login, error) {
	dialect := server.Dialect()
	u, err := url.Parse(server.DSN.Reveal())
	if err != nil || strings.Contains(u.Host, ",") {
		return login{}, errors.New("give one host, as in postgres://reader:PASSWORD@host:5432/database or mysql://reader:PASSWORD@host:3306/database")
	}
	l := login{
		host: u.Hostname(), port: cmp.Or(u.Port(), defaultPorts[dialect]), database: strings.TrimPrefix(u.Path, "/"),
		timeout: connectTimeout, options: map[string]string{},
	}
	known := slices.Concat(commonOptions, ownOptions[dialect])
	for name, values := range u.Query() {
		name = cmp.Or(optionAliases[strings.ToLower(name)], strings.ToLower(name))
		if _, twice := l.options[name]; twice || len(values) > 1 || !slices.Contains(known, name) {
			return l, fmt.Errorf("it has an option twice, or one that whrecon does not know; those for %s are %s", dialect, strings.Join(known, ", "))
		}
		l.options[name] = values[0]
	}
	password, _ := u.User.Password()
	l.user, l.password = cmp.Or(u.User.Username(), l.options["user"]), cmp.Or(password, l.options["password"])
	if l.user == "" || l.database == "" && dialect == recon.PostgreSQL {
		return l, fmt.Errorf("name the user and the database, as in %s://reader:PASSWORD@host/database", u.Scheme)
	}
	return l, l.readOptions()
}

func (l *login) readOptions() error {
	mode := "prefer"
	if l.options["sslrootcert"] != "" {
		// Whoever names a CA means it to be used.
		mode = "verify-full"
	}
	if l.options["sslmode"] = sslModes[strings.ToLower(cmp.Or(l.options["sslmode"], mode))]; l.options["sslmode"] == "" {
		return errors.New("sslmode must be disable, prefer, require, verify-ca or verify-full")
	}
	if text, given := l.options["connect_timeout"]; given {
		seconds, err := strconv.ParseUint(text, 10, 16)
		if err != nil || seconds == 0 {
			return errors.New("connect_timeout must be a number of seconds")
		}
		l.timeout = time.Duration(seconds) * time.Second
	}
	_, err := l.config()
	return err
}

func (l login) address() string { return net.JoinHostPort(l.host, l.port) }

// config gives every setting that pgx would otherwise take from PG* variables or the home folder.
// MySQL's connection takes its TLS from here too, so that the options mean the same for both.
func (l login) config() (*pgconn.Config, error) {
	settings := map[string]string{
		"host": l.host, "port": l.port, "user": l.user, "dbname": l.database, "password": "", "passfile": os.DevNull,
		"sslmode": "", "sslrootcert": "", "sslcert": "", "sslkey": "", "sslpassword": "", "sslsni": "1", "sslnegotiation": "postgres",
		"sslcertmode": "allow", "channel_binding": "prefer", "require_auth": "", "target_session_attrs": "any", "connect_timeout": "0",
	}
	for _, name := range []string{"sslmode", "sslrootcert", "sslcert", "sslkey", "channel_binding"} {
		settings[name] = cmp.Or(l.options[name], settings[name])
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, name+"='"+strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(settings[name])+"'")
	}
	c, err := pgconn.ParseConfig(strings.Join(pairs, " "))
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	c.Password = l.password
	c.RuntimeParams = map[string]string{"application_name": "whrecon", "client_encoding": "UTF8"}
	for _, name := range []string{"application_name", "options", "search_path"} {
		if value := l.options[name]; value != "" {
			c.RuntimeParams[name] = value
		}
	}
	return c, nil
}
