package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"whrecon/internal/recon"
)

func TestCustomRolesCanBeNamedByEarlierKeys(t *testing.T) {
	text := onePair("ignore: goal, receiver: {file: r.csv, columns: {Revenue: Net}}, split_by: sub1, tolerance: 0.010, " +
		"custom_roles: [{name: Revenue, kind: money}, {name: sub1, kind: dimension}, {name: goal, kind: text}]")
	cfg, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	pair := cfg.Pairs[0]
	got := fmt.Sprintln(pair.Roles().CustomMoney(), pair.CustomRoles.Texts(), pair.Ignore, pair.SplitBy, pair.Tolerance, pair.Sides.Receiver.Columns)
	if diff := cmp.Diff("revenue sub1, goal goal sub1 0.01 map[revenue:[Net]]\n", got); diff != "" {
		t.Error(diff)
	}
	if problems := schemaErrors(t, text); len(problems) > 0 {
		t.Errorf("the schema refuses it: %v", problems)
	}
}

func TestCustomRoleMistakes(t *testing.T) {
	named := func(name string) string { return fmt.Sprintf("custom_roles: [{name: %q, kind: text}]", name) }
	for keys, want := range map[string]string{
		named("geo"):                       "geo is a built-in role",
		named("ClickID"):                   "click_id is a built-in role",
		named("error"):                     "error is a built-in role",
		named("reason"):                    "a column of the export",
		named("goal_hex"):                  "a column of the export",
		named("1st"):                       "cannot name a role",
		named("a`b"):                       "cannot name a role",
		named("occurred_at.unix"):          "cannot name a role",
		named(strings.Repeat("a", 33)):     "cannot name a role",
		named("sub1") + ", ignore: [sub2]": `did you mean "sub1"`,
		named("sub1") + ", redeliver: {fields: {sub1: x}}":                                          "not a role's name",
		named("sub1") + ", split_by: sub1":                                                          "not a dimension",
		"custom_roles: [{name: sub1, kind: text}, {name: sub_1, kind: money}]":                      "sub1 is already in the list",
		"custom_roles: [{name: a}]":                                                                 "kind (line",
		"custom_roles: [{name: a, kind: number}]":                                                   "the kinds are money, dimension, text",
		"custom_roles: {name: a, kind: text}":                                                       "takes a list",
		"custom_roles: [" + strings.Repeat("{name: a, kind: text}, ", recon.MaxCustomRoles+1) + "]": "the limit is 16",
		"tolerance: -0.01": "not an amount in major units",
		"tolerance: 1%":    "not an amount in major units",
	} {
		_, err := Parse([]byte(onePair(keys)))
		wantUsage(t, err, want)
	}
}
