package config

import (
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// maxStages bounds the tables that are searched for one absent event.
const maxStages = 16

// stage is one table or file of a funnel, as it is written.
type stage struct {
	value
	name string
	side Side
	// ignore holds for the hops on both sides of the stage.
	ignore recon.Roles
	// incoming are the keys of the hop that leads to the stage.
	incoming []entry
}

var (
	// incomingKeys are those of a pair that a stage can set for the hop that leads to it.
	incomingKeys = []string{"redeliver", "delivery_log", "values", "watermark", "tolerance"}
	// endpointKeys are those of a redeliver block that belong to one receiver.
	endpointKeys = []string{"url", "method", "headers", "body", "file", "statuses", "fields"}
)

func readFunnels(v value, d *draft) error {
	if !v.isList() {
		return v.errorf(`takes a list; start each funnel with a dash, as in "- name: flow"`)
	}
	owners := map[string]string{}
	for _, pair := range d.Pairs {
		owners[strings.ToLower(pair.Name)] = "a pair"
	}
	for _, item := range v.items() {
		funnel, err := readFunnel(v.path, item, d.defaults)
		if err != nil {
			return err
		}
		for i, name := range append([]string{funnel.Name}, PairNames(funnel.Hops)...) {
			owner := "a hop of funnel " + funnel.Name
			if i == 0 {
				owner = "a funnel"
			}
			if other, taken := owners[strings.ToLower(name)]; taken {
				return item.at(item.pathTo("name"), item.node).errorf("%q would name both %s and %s; rename one of them", name, other, owner)
			}
			owners[strings.ToLower(name)] = owner
		}
		d.Funnels, d.Pairs = append(d.Funnels, funnel), append(d.Pairs, funnel.Hops...)
	}
	return nil
}

func readFunnel(listPath string, v value, shared Pair) (Funnel, error) {
	var stages []stage
	keys := slices.DeleteFunc(slices.Clone(pairFields), func(f field[Pair]) bool { return f.key == "sender" || f.key == "receiver" })
	keys = append(keys, field[Pair]{"stages", func(v value, _ *Pair) (err error) { stages, err = readStages(v); return err }})
	v, err := readNamed(listPath, v, keys, &shared)
	switch {
	case err != nil:
		return Funnel{}, err
	case shared.Name == "":
		return Funnel{}, v.missing("name", `add one, as in "name: flow"`)
	case len(stages) == 0:
		return Funnel{}, v.missing("stages", `list them in the order in which an event passes them, as in "stages: [{name: app, table: dwh.orders}, {name: tracker, table: dwh.conversions}]"`)
	}
	entries, _ := v.entries() // a mistake in them has been reported
	if _, own := findEntry(stages[1].incoming, "redeliver"); own || len(stages) > 2 {
		if err := refuseKeysOfOneHop(entries); err != nil {
			return Funnel{}, err
		}
	}
	funnel := Funnel{Name: shared.Name}
	for to := 1; to < len(stages); to++ {
		hop, err := newHop(shared, entries, stages, to)
		if err != nil {
			return Funnel{}, err
		}
		funnel.Hops = append(funnel.Hops, hop)
	}
	return funnel, nil
}

// refuseKeysOfOneHop keeps one stage's endpoint or log from being used for the events that another stage lost.
func refuseKeysOfOneHop(funnel []entry) error {
	const advice = "move it under the stage that receives those requests"
	if log, found := findEntry(funnel, "delivery_log"); found {
		return log.errorf("a log is of one hop, but here every hop would use it; %s", advice)
	}
	if block, found := findEntry(funnel, "redeliver"); found {
		keys, _ := block.entries()
		for _, key := range endpointKeys {
			if e, found := findEntry(keys, key); found {
				return e.errorf("is for one stage, but here every hop would use it; %s, and keep only limits such as rate here", advice)
			}
		}
	}
	if values, found := findEntry(funnel, "values"); found {
		for _, item := range values.items() {
			keys, _ := item.entries()
			if e, found := findEntry(keys, "redeliver"); found {
				return e.errorf("is for one stage, but here every hop would use it; move values under the stage that receives those requests")
			}
		}
	}
	return nil
}

func readStages(v value) (stages []stage, err error) {
	if !v.isList() {
		return nil, v.errorf(`takes a list; start each stage with a dash, as in "- {name: app, table: dwh.orders}"`)
	}
	for _, item := range v.items() {
		s, err := readStage(v.path, item)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(stages, func(other stage) bool { return strings.EqualFold(other.name, s.name) }); i >= 0 {
			return nil, s.errorf("%q already names the stage on line %d; give each stage a name of its own", s.name, stages[i].node.Line)
		}
		if len(stages) == 0 && len(s.incoming) > 0 {
			return nil, s.incoming[0].errorf("is for the hop that leads to a stage, and none leads to the first; move it under the stage that receives the events")
		}
		stages = append(stages, s)
	}
	if len(stages) < 2 || len(stages) > maxStages {
		return nil, v.errorf("has %d; list from 2 to %d stages", len(stages), maxStages)
	}
	return stages, nil
}

func readStage(listPath string, v value) (s stage, err error) {
	if s.value, s.name, err = v.named(listPath); err != nil {
		return s, err
	}
	keys := fields[Side]{
		{"name", func(value, *Side) error { return nil }},
		{"ignore", func(v value, _ *Side) (err error) { s.ignore, err = readIgnore(v); return err }},
	}
	for _, key := range incomingKeys {
		keys = append(keys, field[Side]{key, func(v value, _ *Side) error {
			// It is read again over the funnel's keys. This reading only finds the mistakes in their order.
			s.incoming = append(s.incoming, entry{key, v})
			return pairFields.readEntries([]entry{{key, v}}, &Pair{})
		}})
	}
	if err := readTableOrFile(s.value, &s.side, keys...); err != nil {
		return s, err
	}
	if s.name == "" {
		return s, s.missing("name", `add one, as in "name: tracker"`)
	}
	return s, nil
}

// newHop returns the pair that leads to a stage.
func newHop(shared Pair, funnel []entry, stages []stage, to int) (Pair, error) {
	from, receiver := to-1, stages[to]
	pair := between(shared, stages[from:to+1])
	if !safeName.MatchString(pair.Name) {
		return pair, receiver.errorf("its hop would be named %s, which is over 64 characters; shorten the name of the funnel or of a stage", pair.Name)
	}
	pair.Compare, pair.DeliveryLog, pair.Redeliver = shared.Compare, shared.DeliveryLog, shared.Redeliver
	if err := pairFields.readEntries(receiver.incoming, &pair); err != nil {
		return pair, err
	}
	pair.Hop.ownKeys = []string{"redeliver", "delivery_log"}
	if len(stages) == 2 {
		pair.Hop.ownKeys = slices.DeleteFunc(pair.Hop.ownKeys, func(key string) bool { _, found := findEntry(funnel, key); return found })
	}
	for _, e := range receiver.incoming {
		pair.Hop.ownKeys = append(pair.Hop.ownKeys, e.key)
	}
	for last := to + 1; last < len(stages); last++ {
		pair.Hop.Later = append(pair.Hop.Later, between(shared, stages[from:last+1]))
	}
	for first := from - 1; first >= 0; first-- {
		pair.Hop.Earlier = append(pair.Hop.Earlier, between(shared, stages[first:to+1]))
	}
	// Only the funnel's own ignore list is at odds with its split_by. A stage's leaves its hops whole.
	ignored := pair.Ignore
	pair.Ignore = shared.Ignore
	err := readSplit(slices.Concat(receiver.incoming, funnel), &pair)
	if pair.Ignore = ignored; ignored.Has(pair.SplitBy) {
		pair.SplitBy = ""
	}
	return pair, err
}

// between pairs the first of some stages with the last.
func between(pair Pair, stages []stage) Pair {
	first, last := stages[0], stages[len(stages)-1]
	pair.Hop = &Hop{Funnel: pair.Name, Stages: recon.Sides[string]{Sender: first.name, Receiver: last.name}}
	pair.Name += "." + first.name + "-" + last.name
	pair.Sides = recon.Sides[Side]{Sender: first.side, Receiver: last.side}
	pair.Compare, pair.DeliveryLog, pair.Redeliver = recon.ModeUnset, nil, nil
	for _, s := range stages {
		pair.Ignore = slices.Compact(slices.Concat(pair.Ignore, s.ignore).Sorted())
	}
	return pair
}
