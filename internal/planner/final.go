package planner

import (
	"fmt"
	"slices"

	"whrecon/internal/recon"
)

// finalMode is how a side asks for merged rows.
type finalMode int

const (
	noFinal finalMode = iota
	finalModifier
	// finalBehindViews puts the modifier on the table behind the side's views, since a view ignores it.
	finalBehindViews
	// finalSetting is for the views that cannot be spelled out.
	finalSetting
	// finalByView is for a view that has FINAL itself.
	finalByView
)

func (s *projection) chooseFinal(chosen *bool) error {
	schema := s.schema
	// A store is out of reach behind a view that the modifier does not get through.
	var outOfReach, withoutFinal bool
	for _, store := range schema.Behind {
		if views := store.views(); Merges(store.Engine) || Opaque(store.Engine) {
			withoutFinal = withoutFinal || !slices.ContainsFunc(views, func(v View) bool { return v.final })
			outOfReach = outOfReach || len(views) > len(schema.Views) || store.Engine == "View"
		}
	}
	merges := Merges(schema.Stores) || Opaque(schema.Stores)
	switch {
	case Merges(schema.Stores) && !withoutFinal:
		s.final = finalByView
	case chosen == nil && !Replaces(schema.Stores), chosen != nil && !*chosen:
	case outOfReach && chosen == nil && !schema.Rights.Final:
	case outOfReach:
		s.final = finalSetting
	case merges && len(schema.Views) > 0:
		s.final = finalBehindViews
	case merges && schema.Engine != "View":
		s.final = finalModifier
	case !Opaque(schema.Engine) || schema.Engine == "Distributed":
		return recon.Usagef("%s.final: %s is a %s, which has no FINAL; remove the key", s.side, schema.Table, schema.Stores)
	}
	return nil
}

// source returns what a SELECT selects from, and the settings that it needs.
func (s *projection) source(r selectSpec) (from, settings string) {
	from = string(s.schema.Table.SQL())
	switch {
	case r.stored:
		if len(s.schema.Views) > 0 {
			from = s.schema.throughViews(false, true)
		}
		if s.schema.Rights.Masked {
			settings = "apply_deleted_mask = 0"
		}
	case r.unmerged:
	case s.final == finalModifier:
		from += " FINAL"
	case s.final == finalBehindViews:
		from = s.schema.throughViews(true, false)
	case s.final == finalSetting:
		settings = "final = 1"
	}
	return from, settings
}

// inFilter is true for a stored row that passes the side's filter and its views'. It is never NULL.
func (s *projection) inFilter() string {
	var conditions []string
	if len(s.schema.Views) > 0 {
		conditions = append(conditions, shownBy(0))
	}
	if s.where != "" {
		conditions = append(conditions, passes(s.where))
	}
	return call("toUInt8", allOf(conditions))
}

func (p *Plan) noteEngine(s *projection) {
	p.noteProjections(s)
	if s.schema.Copy != nil {
		p.Warnings = append(p.Warnings, s.schema.Copy.Warnings...)
	}
	switch {
	case s.final != noFinal:
		p.Notes = append(p.Notes, fmt.Sprintf("The %s is read with FINAL, so duplicates cannot be seen there.", s.side))
		if s.schema.Sharded() {
			p.Notes = append(p.Notes, fmt.Sprintf("FINAL does not work across the %s's shards: an event's rows on two shards both count.", s.side))
		}
	case Replaces(s.schema.Stores) && s.finalChosen:
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"The %s's engine is %s and final is false: the answer depends on when ClickHouse last merged.", s.side, s.schema.Stores))
	case Replaces(s.schema.Stores):
		p.Warnings = append(p.Warnings, fmt.Sprintf("The %s is a view of a %s that this user cannot read with FINAL, so the answer depends on "+
			"when ClickHouse last merged. Put FINAL in the view, or use a user with readonly = 2.", s.side, s.schema.Stores))
	case !s.finalChosen && slices.ContainsFunc(s.schema.Behind, Store.mayReplaceUnseen):
		p.Notes = append(p.Notes, fmt.Sprintf(
			"The %s is a %s, read without FINAL; set %s.final: true if the table behind it replaces rows.", s.side, s.schema.Engine, s.side))
	}
}

// mayReplaceUnseen reports whether only the operator can know if the store needs FINAL.
func (s Store) mayReplaceUnseen() bool {
	return Opaque(s.Engine) || s.reshaped() && Replaces(s.Engine)
}
