package config

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/viper"

	"whrecon/internal/recon"
)

// DSNVariable names the environment variable that wins over warehouse.dsn.
const DSNVariable = "WHRECON_WAREHOUSE_DSN"

const maxFileSize = 1 << 20

// Load reads a config file and lays the environment over it.
func Load(path string) (*Config, error) {
	name := path
	if strings.Contains(path, "://") {
		name = "config" // a DSN given in place of the file
	}
	text, err := readFile(path)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, recon.Usagef("cannot read %s: %w; give the path of a YAML file like config.example.yaml", name, err)
	}
	settings := newSettings(path)
	settings.MustBindEnv(dsnKey, DSNVariable)
	config, err := read(settings, text)
	if err != nil {
		return nil, recon.Usagef("%s: %w", name, err)
	}
	return config, nil
}

// Parse reads a config from memory. It leaves the environment out, so that a
// variable set for a real warehouse cannot redirect the demo.
func Parse(yaml []byte) (*Config, error) { return read(newSettings(""), yaml) }

// readFile stops one byte past the limit, since a pipe or device has no size to ask for.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// draft is a Config being read.
type draft struct {
	*Config
	// defaults is what each pair starts from.
	defaults Pair
}

// sections lists the top-level keys, in the order in which they are read.
var sections = fields[draft]{
	{"warehouse", func(v value, d *draft) error { return warehouseFields.read(v, &d.Warehouse) }},
	{"store", func(v value, d *draft) (err error) { d.Store, err = readLocation(v, parseStore); return err }},
	forAllPairs(recheckField), forAllPairs(lookbackField), forAllPairs(alertField),
	{"pairs", func(v value, d *draft) (err error) { d.Pairs, err = readPairs(v, d.defaults); return err }},
	{"funnels", readFunnels},
	{"retention", func(v value, d *draft) (err error) { d.Retention, err = readRetention(v, d.Pairs); return err }},
	{"notify", func(v value, d *draft) (err error) { d.Notify, err = readTargets(v, d.Config); return err }},
	{"metrics", func(v value, d *draft) error { return metricsFields.read(v, &d.Metrics) }},
}

// forAllPairs makes a pair's key a top-level one that sets its default.
func forAllPairs(f field[Pair]) field[draft] {
	return field[draft]{f.key, func(v value, d *draft) error { return f.read(v, &d.defaults) }}
}

func read(settings *viper.Viper, text []byte) (*Config, error) {
	if len(text) > maxFileSize {
		return nil, recon.Usagef("the file is over 1 MiB, too large for a config; check that it is the right file")
	}
	if err := settings.ReadConfig(bytes.NewReader(text)); err != nil {
		if parseErr, ok := errors.AsType[viper.ConfigParseError](err); ok {
			err = parseErr.Unwrap()
		}
		return nil, recon.Usagef("%w", err)
	}
	config := &Config{Warehouse: defaultWarehouse}
	// The variable goes first: where it is set, the file's DSN may be a placeholder.
	if dsn := strings.TrimSpace(settings.GetString(dsnKey)); dsn != "" {
		var err error
		if config.Warehouse.DSN, err = parseDSN(dsn); err != nil {
			return nil, recon.Usagef("%s (from %s): %w", dsnKey, DSNVariable, err)
		}
	}
	d := &draft{config, defaultPair}
	for _, section := range sections {
		if v, ok := settings.Get(section.key).(value); ok && !v.isNull() {
			if err := section.read(v, d); err != nil {
				return nil, err
			}
		}
	}
	if len(config.Pairs) == 0 {
		return nil, recon.Usagef("pairs: missing; list at least one pair with a name, a sender and a receiver, or a funnel under funnels, as in config.example.yaml")
	}
	if err := config.checkWarehouse(); err != nil {
		return nil, err
	}
	return config, nil
}

func newSettings(path string) *viper.Viper {
	settings := viper.NewWithOptions(viper.WithDecoderRegistry(verbatim{path}))
	settings.SetConfigType("yaml")
	return settings
}

// verbatim hands viper each section as it was typed. With viper's own decoder
// 007 becomes 7, null keys vanish, dotted keys split, and of two keys that
// differ in case one wins at random.
type verbatim struct{ path string }

func (d verbatim) Decoder(string) (viper.Decoder, error) { return d, nil }

func (d verbatim) Decode(text []byte, settings map[string]any) error {
	root, err := parseYAML(d.path, text)
	if err != nil {
		return err
	}
	entries, err := root.entries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.key, "x-") {
			continue // a place to define anchors
		}
		if _, err := sections.find(entry); err != nil {
			return err
		}
		settings[entry.key] = entry.value
	}
	return nil
}
