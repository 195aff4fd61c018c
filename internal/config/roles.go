package config

import (
	"errors"
	"fmt"
	"strings"

	"whrecon/internal/recon"
)

func parseRole(text string, known recon.Roles) (recon.Role, error) {
	if role := recon.Role(strings.ToLower(text)); known.Has(role) {
		return role, nil
	}
	names := make([]string, len(known))
	for i, role := range known {
		names[i] = string(role)
	}
	if strings.Contains(text, ",") {
		return "", fmt.Errorf("%s is not one role; write a list in brackets, as in [geo, campaign]", shown(text))
	}
	return "", fmt.Errorf("%s is not a role; %s", shown(text), choices(text, "roles", names))
}

// readIgnore takes a list of roles, or one role by itself.
func readIgnore(v value) (recon.Roles, error) {
	var roles recon.Roles
	for _, item := range v.items() {
		role, err := parsed(item, func(text string) (recon.Role, error) { return parseIgnored(text, v.roles()) })
		if err != nil {
			return nil, err
		}
		if !roles.Has(role) {
			roles = append(roles, role)
		}
	}
	return roles, nil
}

func parseIgnored(text string, known recon.Roles) (recon.Role, error) {
	switch role, err := parseRole(text, known); role {
	case recon.EventID:
		return "", errors.New("event_id cannot be ignored, since events are matched by it; take it out of the list")
	case recon.Amount:
		return recon.AmountMinor, nil
	default:
		return role, err
	}
}

func readColumns(v value, known recon.Roles) (map[recon.Role][]recon.SQL, error) {
	return readColumnsAs(v, known, nil, parseExpression)
}

// readColumnsAs takes a date, a time and a zone for each of the roles in split.
func readColumnsAs(v value, known, split recon.Roles, parse func(string) (recon.SQL, error)) (map[recon.Role][]recon.SQL, error) {
	entries, err := v.entries()
	if err != nil {
		return nil, err
	}
	columns := make(map[recon.Role][]recon.SQL, len(entries))
	for _, entry := range entries {
		role, err := parseRole(entry.key, known)
		if err != nil {
			return nil, entry.errorf("%w", err)
		}
		switch list := entry.isList(); {
		case list && split.Has(role) && len(entry.items()) > 3:
			return nil, entry.errorf("has over three columns; give the date, the time and, if there is one, the zone")
		case list && !split.Has(role) && role != recon.EventID:
			return nil, entry.errorf("only event_id takes a list, and in a file occurred_at and recorded_at; give one column or expression")
		}
		if columns[role], err = readExpressions(entry.value, role, parse); err != nil {
			return nil, err
		}
		if len(columns[recon.Amount]) > 0 && len(columns[recon.AmountMinor]) > 0 {
			return nil, entry.errorf("amount and amount_minor are both mapped; keep amount for major units (12.50) or amount_minor for minor units (1250)")
		}
	}
	return columns, nil
}

// readExpressions returns an empty list for a role that is unmapped.
func readExpressions(v value, role recon.Role, parse func(string) (recon.SQL, error)) ([]recon.SQL, error) {
	items := v.items()
	if len(items) == 0 && role.Required() {
		return nil, v.errorf("this role is required and cannot be unmapped; give its column or expression")
	}
	expressions := make([]recon.SQL, len(items))
	for i, item := range items {
		var err error
		if expressions[i], err = parsed(item, parse); err != nil {
			return nil, err
		}
		if expressions[i] == "" {
			return nil, item.errorf("is empty; give a column or expression, or set an optional role to null to unmap it")
		}
	}
	return expressions, nil
}
