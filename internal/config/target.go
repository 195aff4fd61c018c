package config

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// TargetKind is the service behind a Target.
type TargetKind string

// The kinds.
const (
	Webhook  TargetKind = "webhook"
	Slack    TargetKind = "slack"
	Telegram TargetKind = "telegram"
)

// Target is one place to which messages go.
type Target struct {
	// Name is unique in the config. Undelivered messages wait under it.
	Name string
	Kind TargetKind
	// URL is optional for Telegram, where it is the API's base or the whole sendMessage URL.
	URL Template
	// Pairs is empty for a target that is told of every pair.
	Pairs []string
	// Headers are for a webhook, ChatID and Token for Telegram.
	Headers       Headers
	ChatID, Token Template
	// Summary is the time of day, from midnight, of the daily summary. It is nil for none.
	Summary *time.Duration
}

// Wants reports whether the target is told of that pair.
func (t Target) Wants(pair string) bool {
	return len(t.Pairs) == 0 || slices.ContainsFunc(t.Pairs, func(name string) bool { return strings.EqualFold(name, pair) })
}

func targetFields(c *Config) fields[Target] {
	return fields[Target]{
		scalar("kind", parseTargetKind, func(t *Target) *TargetKind { return &t.Kind }),
		scalar("name", parseName, func(t *Target) *string { return &t.Name }),
		{"url", func(v value, t *Target) (err error) { t.URL, err = readURL(v); return err }},
		{"pairs", func(v value, t *Target) (err error) { t.Pairs, err = readPairNames(v, c); return err }},
		{"headers", func(v value, t *Target) (err error) { t.Headers, err = readHeaders(v); return err }},
		{"chat_id", func(v value, t *Target) (err error) { t.ChatID, err = readTemplate(v); return err }},
		{"token", func(v value, t *Target) (err error) { t.Token, err = readTemplate(v); return err }},
		scalar("summary", parseTimeOfDay, func(t *Target) **time.Duration { return &t.Summary }),
	}
}

func readTargets(v value, c *Config) ([]Target, error) {
	if !v.isList() {
		return nil, v.errorf(`takes a list; start each target with a dash, as in "- kind: slack"`)
	}
	var targets []Target
	taken := map[string]bool{}
	for _, item := range v.items() {
		var t Target
		if err := targetFields(c).read(item, &t); err != nil {
			return nil, err
		}
		if err := t.checkKeys(item); err != nil {
			return nil, err
		}
		if t.Name != "" && taken[strings.ToLower(t.Name)] {
			return nil, item.errorf("%q already names a target; give each target a name of its own", t.Name)
		}
		taken[strings.ToLower(t.Name)] = true
		targets = append(targets, t)
	}
	nameByKind(targets, taken)
	return targets, nil
}

func nameByKind(targets []Target, taken map[string]bool) {
	for i, t := range targets {
		if t.Name != "" {
			continue
		}
		name := string(t.Kind)
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", t.Kind, n)
		}
		targets[i].Name, taken[name] = name, true
	}
}

func (t Target) checkKeys(v value) error {
	switch telegram := t.Kind == Telegram; {
	case t.Kind == "":
		return v.missing("kind", "add one of webhook, slack and telegram")
	case t.Kind != Webhook && len(t.Headers) > 0:
		return v.errorf("headers are for a webhook only; remove them")
	case !telegram && (t.ChatID.IsSet() || t.Token.IsSet()):
		return v.errorf("chat_id and token are for telegram only; remove them, and give a webhook its token in headers")
	case !telegram && !t.URL.IsSet():
		return v.missing("url", `add it, as in "url: {env: WEBHOOK_URL}"`)
	case telegram && !t.ChatID.IsSet():
		return v.missing("chat_id", `add the chat's number, or a channel's "@name" in quotes`)
	case telegram && !t.Token.IsSet() && !t.URL.IsSet():
		return v.missing("token", `add the bot's token, as in "token: {env: TELEGRAM_TOKEN}"`)
	}
	return nil
}

func parseTargetKind(text string) (TargetKind, error) {
	kinds := []string{string(Webhook), string(Slack), string(Telegram)}
	if kind := strings.ToLower(text); slices.Contains(kinds, kind) {
		return TargetKind(kind), nil
	}
	return "", fmt.Errorf("%s is not a kind of target; %s", shown(text), choices(text, "kinds", kinds))
}

func parseTimeOfDay(text string) (*time.Duration, error) {
	t, err := time.Parse("15:04", text)
	if err != nil {
		return nil, fmt.Errorf(`%s is not a time of day; give hours and minutes, as in "09:00", or leave the key out for no summary`, shown(text))
	}
	return new(time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute), nil
}

// readPairNames takes a list of the config's pairs and funnels, or one by itself.
func readPairNames(v value, c *Config) ([]string, error) {
	if len(c.Pairs) == 0 {
		return nil, nil // that is the mistake to report
	}
	var names []string
	for _, item := range v.items() {
		pairs, err := parsed(item, func(name string) ([]Pair, error) { return c.Select(name) })
		if err != nil {
			return nil, err
		}
		names = append(names, PairNames(pairs)...)
	}
	if len(names) == 0 {
		return nil, v.errorf("is empty; list some pairs, or leave the key out for all of them")
	}
	return names, nil
}
