package redeliver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/suggest"
)

// message is one version of one event, to be sent.
type message struct {
	id string
	*classify.SentRow
	// update marks a later state of an event that the receiver has.
	update bool
}

// placeholder is a value that a request or a file can carry.
type placeholder struct {
	name string
	// numeric values need no quotes in JSON, and are no formulas.
	numeric bool
	// text fails for an event that cannot be sent as the config asks.
	text func(message) (string, error)
}

// placeholderSet holds the placeholders that a pair's sender can fill.
type placeholderSet struct {
	known map[string]placeholder
	// used lists those that a template has asked for, in order.
	used []placeholder
	// currencyNames are the placeholders that tell the currency: its own, and the fields that are made from it.
	currencyNames []string
	// custom has the roles that the pair declares.
	custom recon.RoleList
}

// senderShape is what the sender's table has.
type senderShape struct {
	roles recon.Roles
	// custom has the roles that the pair declares, mapped or not.
	custom   recon.RoleList
	keyParts int
	version  recon.VersionKind
	// amountUnit is the role under which its amount is mapped, and currencySQL what serves as its currency.
	amountUnit  recon.Role
	currencySQL recon.SQL
}

func newPlaceholderSet(conf config.Redeliver, sender senderShape, exponents recon.Exponents) *placeholderSet {
	v := &placeholderSet{known: map[string]placeholder{}, currencyNames: []string{string(recon.Currency)}, custom: sender.custom}
	for _, role := range sender.roles {
		numeric := role == recon.StatusVersion && sender.version != recon.TimeVersion
		v.define(string(role), numeric, func(m message) string { return m.Text(role) })
	}
	v.defineID(sender.keyParts)
	v.defineTimes(sender)
	if sender.roles.Has(recon.AmountMinor) {
		v.defineAmount(sender, exponents)
	}
	for _, role := range sender.roles.Among(sender.custom.CustomMoney()...) {
		v.defineCustomMoney(role, exponents)
	}
	if sender.roles.Has(recon.Currency) {
		v.defineCurrency()
	}
	if sender.roles.Has(recon.Status) {
		v.known[string(recon.Status)] = placeholder{name: string(recon.Status), text: func(m message) (string, error) { return statusWord(m, conf.Statuses) }}
	}
	for i, field := range conf.Fields {
		v.define(field.Name, false, func(m message) string { return m.Fields[i] })
		if sender.currencySQL != "" && strings.Contains(string(field.SQL), string(sender.currencySQL)) {
			v.currencyNames = append(v.currencyNames, field.Name)
		}
	}
	return v
}

func (v *placeholderSet) define(name string, numeric bool, text func(message) string) {
	v.known[name] = placeholder{name, numeric, func(m message) (string, error) { return text(m), nil }}
}

func (v *placeholderSet) defineID(parts int) {
	if parts == 1 {
		// An export spells a UUID in lower case, which the sender may not have.
		v.define(string(recon.EventID), false, func(m message) string { return m.Key[0] })
		return
	}
	v.define(string(recon.EventID), false, func(m message) string { return m.id })
	for i := range parts {
		v.define(fmt.Sprintf("%s.%d", recon.EventID, i+1), false, func(m message) string { return m.Key[i] })
	}
}

func (v *placeholderSet) defineTimes(sender senderShape) {
	times := map[recon.Role]func(message) time.Time{
		recon.OccurredAt: func(m message) time.Time { return m.OccurredAt },
		recon.RecordedAt: func(m message) time.Time { return m.RecordedAt },
	}
	if sender.version == recon.TimeVersion {
		times[recon.StatusVersion] = func(m message) time.Time { return versionTime(m.Version) }
	}
	for role, of := range times {
		if sender.roles.Has(role) {
			v.define(string(role)+".unix", true, func(m message) string {
				if of(m).IsZero() {
					return ""
				}
				return strconv.FormatInt(of(m).Unix(), 10)
			})
		}
	}
}

// versionTime is zero unless the version is a time.
func versionTime(v recon.Version) time.Time {
	if v.Kind != recon.TimeVersion {
		return time.Time{}
	}
	return time.Unix(0, int64(v.Bits)).UTC()
}

// statusWord is the receiver's word or, with none given, the sender's own: a common word is only for comparing.
func statusWord(m message, words map[string]string) (string, error) {
	own := m.Status
	if m.StatusMapped {
		own = m.StoredStatus
	}
	if len(words) == 0 {
		return own, nil
	}
	if word := cmp.Or(words[strings.ToLower(own)], words[strings.ToLower(m.Status)]); word != "" {
		return word, nil
	}
	return "", fmt.Errorf("redeliver.statuses has no word for %q", own)
}

// use returns a placeholder by its name, in any letter case.
func (v *placeholderSet) use(name string) (placeholder, error) {
	name = strings.ToLower(name)
	p, known := v.known[name]
	if known {
		if !v.uses(name) {
			v.used = append(v.used, p)
		}
		return p, nil
	}
	if slices.Concat(recon.DefaultRoles, v.custom).Names().Has(recon.Role(name)) {
		return p, fmt.Errorf("the sender has no column for {%[1]s}; map sender.columns.%[1]s", name)
	}
	names := slices.Sorted(maps.Keys(v.known))
	if closest, ok := suggest.Closest(name, names); ok {
		return p, fmt.Errorf("{%s} is not a placeholder; did you mean {%s}?", name, closest)
	}
	return p, fmt.Errorf("{%s} is not a placeholder; define it under redeliver.fields, or use one of %s", name, strings.Join(names, ", "))
}

func (v *placeholderSet) uses(name string) bool {
	return slices.ContainsFunc(v.used, func(p placeholder) bool { return p.name == name })
}

// carriesID reports whether the whole ID is among the placeholders in use.
func (v *placeholderSet) carriesID(parts int) bool {
	for i := range parts {
		if !v.uses(fmt.Sprintf("%s.%d", recon.EventID, i+1)) {
			return v.uses(string(recon.EventID))
		}
	}
	return true
}

// example fills the placeholders in use, for a message that is known to fit.
func (v *placeholderSet) example(m message) []report.Filled {
	filled := make([]report.Filled, len(v.used))
	for i, p := range v.used {
		text, _ := p.text(m)
		filled[i] = report.Filled{Name: p.name, Value: text}
	}
	return filled
}
