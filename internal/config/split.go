package config

import (
	"slices"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// MaxValues is how many values a split pair may have. Each costs a run some time and some calls to the store.
const MaxValues = 2000

// ValueSettings are what some values of a split pair have in place of the pair's own.
type ValueSettings struct {
	Values []string
	Alert  report.Thresholds
	// Notify and Redeliver are nil where the pair's apply.
	Notify    []Target
	Redeliver *Redeliver
}

// SettingsOf returns nil for a value that has none of its own.
func (p *Pair) SettingsOf(value string) *ValueSettings {
	if i := slices.IndexFunc(p.Values, func(s ValueSettings) bool { return slices.Contains(s.Values, value) }); i >= 0 {
		return &p.Values[i]
	}
	return nil
}

// ForValue returns the pair with one value's thresholds and redeliver block.
func (p Pair) ForValue(value string) Pair {
	if own := p.SettingsOf(value); own != nil {
		p.Alert = own.Alert
		if own.Redeliver != nil {
			p.Redeliver = own.Redeliver
		}
	}
	return p
}

// Sends reports whether the pair's present redeliver block is the one for a value's events.
func (p *Pair) Sends(value string) bool {
	if own := p.SettingsOf(value); own != nil && own.Redeliver != nil {
		return own.Redeliver == p.Redeliver
	}
	return !slices.ContainsFunc(p.Values, func(s ValueSettings) bool { return s.Redeliver != nil && s.Redeliver == p.Redeliver })
}

// Targets lists those that are told of a pair or, unless it is nil, of one of its values.
func (c *Config) Targets(pair *Pair, value *string) []Target {
	if value != nil {
		if own := pair.SettingsOf(*value); own != nil && own.Notify != nil {
			return own.Notify
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Notify), func(t Target) bool { return !t.Wants(pair.Name) })
}

// readSplit reads the keys that depend on the pair's others, wherever they stand.
func readSplit(entries []entry, pair *Pair) (err error) {
	for _, key := range []string{"split_by", "values"} {
		switch i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key && !e.isNull() }); {
		case i < 0:
		case key == "split_by":
			err = readSplitRole(entries[i].value, pair)
		case pair.SplitBy == "":
			err = entries[i].errorf(`is for a pair that is split; add its dimension, as in "split_by: sender_id"`)
		default:
			err = readValueSettings(entries[i].value, pair)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readLater leaves a key to a reading of its own.
func readLater(value, *Pair) error { return nil }

func readSplitRole(v value, pair *Pair) (err error) {
	pair.SplitBy, err = parsed(v, func(text string) (recon.Role, error) { return parseRole(text, pair.Roles().Names()) })
	switch dimensions := pair.Roles().OfKind(recon.DimensionRole); {
	case err != nil:
		return err
	case !dimensions.Has(pair.SplitBy):
		return v.errorf("%s is not a dimension; give one of %s, or add your own under custom_roles", pair.SplitBy, dimensions)
	case pair.Ignore.Has(pair.SplitBy):
		return v.errorf("%s is ignored, so an event that is booked under another value would not show; take it out of ignore", pair.SplitBy)
	default:
		return nil
	}
}

var valueFields = fields[ValueSettings]{
	{"value", func(v value, s *ValueSettings) error {
		for _, item := range v.items() {
			text, err := item.text()
			if err != nil {
				return err
			}
			s.Values = append(s.Values, text)
		}
		return nil
	}},
	{"alert", func(v value, s *ValueSettings) error { return alertFields.read(v, &s.Alert) }},
	{"notify", func(v value, s *ValueSettings) (err error) {
		s.Notify, err = readTargets(v, &Config{})
		// An empty list tells nobody, while none at all leaves it to the pair.
		s.Notify = append([]Target{}, s.Notify...)
		return err
	}},
	// The whole block is replaced, so that one partner's key never goes to another's URL.
	{"redeliver", func(v value, s *ValueSettings) error {
		var own Pair
		err := readRedeliver(v, &own)
		s.Redeliver = own.Redeliver
		return err
	}},
}

func readValueSettings(v value, pair *Pair) error {
	if !v.isList() {
		return v.errorf(`takes a list; start each entry with a dash, as in "- value: acme"`)
	}
	for _, item := range v.items() {
		s := ValueSettings{Alert: pair.Alert}
		if err := valueFields.read(item, &s); err != nil {
			return err
		}
		if len(s.Values) == 0 {
			return item.missing("value", "add one value as the data spells it, or a list of them")
		}
		if i := slices.IndexFunc(s.Values, func(text string) bool { return pair.SettingsOf(text) != nil }); i >= 0 {
			return item.errorf("%s is in an earlier entry too; give each value once", shown(s.Values[i]))
		}
		pair.Values = append(pair.Values, s)
	}
	return nil
}
