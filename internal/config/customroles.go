package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

var (
	// derivedName matches the names that whrecon makes from a role's: a part of a key, and a text's exact bytes in an export.
	derivedName = regexp.MustCompile(`^event_id_\d+$|_hex$`)
	// exportColumns are those of an export's files that are no role.
	exportColumns = []string{
		"conflict", "arrived_as", "reason", "replay_of", "stored_status",
		"delivery_class", "attempts", "last_attempted_at", "last_http_status", "last_error",
		"side", "copies", "payloads", "fields", "kind", "sender_version", "sender_status", "receiver_version", "receiver_status",
	}
	customKinds = []string{string(recon.MoneyRole), string(recon.DimensionRole), string(recon.TextRole)}
)

var customRoleFields = fields[recon.RoleSpec]{
	scalar("name", parseRoleName, func(s *recon.RoleSpec) *recon.Role { return &s.Name }),
	scalar("kind", parseRoleKind, func(s *recon.RoleSpec) *recon.RoleKind { return &s.Kind }),
}

// readCustomRoles comes before the pair's other keys, since those may name the roles.
func readCustomRoles(entries []entry, pair *Pair) error {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.key == "custom_roles" && !e.isNull() })
	if i < 0 {
		return nil
	}
	v := entries[i].value
	switch {
	case !v.isList():
		return v.errorf("takes a list, as in [{name: revenue, kind: money}]")
	case len(v.items()) > recon.MaxCustomRoles:
		return v.errorf("has %d roles, and the limit is %d; join some texts in one, as in concat(sub4, '|', sub5)", len(v.items()), recon.MaxCustomRoles)
	}
	for _, item := range v.items() {
		var spec recon.RoleSpec
		if err := customRoleFields.read(item, &spec); err != nil {
			return err
		}
		switch earlier, taken := sameName(spec.Name, pair.CustomRoles.Names()); {
		case spec.Name == "":
			return item.missing("name", `add one, as in "name: revenue"`)
		case spec.Kind == "":
			return item.missing("kind", "add one of "+strings.Join(customKinds, ", "))
		case taken:
			return item.errorf("%s is already in the list; give each role a name that differs in more than underscores", earlier)
		}
		pair.CustomRoles = append(pair.CustomRoles, recon.CustomRole(spec.Name, spec.Kind))
	}
	return nil
}

// sameName ignores underscores, as the search for a file's header does.
func sameName(name recon.Role, among recon.Roles) (recon.Role, bool) {
	bare := func(role recon.Role) string { return strings.ReplaceAll(string(role), "_", "") }
	if i := slices.IndexFunc(among, func(role recon.Role) bool { return bare(role) == bare(name) }); i >= 0 {
		return among[i], true
	}
	return "", false
}

// CheckRoleName says why a custom role cannot have a name, if it cannot.
func CheckRoleName(name recon.Role) error {
	const advice = "choose another name, and map the column to it under columns"
	builtIn, taken := sameName(name, slices.Concat(recon.DefaultRoles, recon.LogRoles).Names())
	switch {
	case !name.IsWellFormed():
		return fmt.Errorf("%s cannot name a role, which takes up to 32 of a-z, 0-9 and _, with a letter first; %s", shown(string(name)), advice)
	case taken:
		return fmt.Errorf("%s is a built-in role; %s", builtIn, advice)
	case slices.Contains(exportColumns, string(name)) || derivedName.MatchString(string(name)):
		return fmt.Errorf("%s is kept for a column of the export; %s", name, advice)
	default:
		return nil
	}
}

func parseRoleName(text string) (recon.Role, error) {
	name := recon.Role(strings.ToLower(text))
	return name, CheckRoleName(name)
}

func parseRoleKind(text string) (recon.RoleKind, error) {
	if kind := strings.ToLower(text); slices.Contains(customKinds, kind) {
		return recon.RoleKind(kind), nil
	}
	return "", fmt.Errorf("%s is not a kind of role; %s", shown(text), choices(text, "kinds", customKinds))
}
