package planner

import (
	"cmp"
	"fmt"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

// value is the operator's expression for a role, bracketed, with its type.
type value struct {
	sql string
	columnType
}

func newProjection(side recon.Side, roles recon.RoleList, conf config.Side, schema Schema) (*projection, error) {
	s := &projection{side: side, roles: roles, schema: schema, exponents: conf.Exponents, values: map[recon.Role][]value{}, finalChosen: conf.Final != nil}
	if conf.Where != "" {
		s.where = enclose(conf.Where)
	}
	if schema.Copy != nil {
		s.where = string(schema.Copy.Filter)
	}
	for _, spec := range roles {
		role := spec.Name
		for _, expression := range schema.Roles[role] {
			v := value{enclose(expression.SQL), parseType(expression.Type)}
			if err := checkFit(side, spec, expression, v.columnType, conf.File != nil); err != nil {
				return nil, err
			}
			s.values[role] = append(s.values[role], v)
		}
	}
	s.layout.Texts, s.layout.Money = roles.Texts(), roles.CustomMoney()
	s.layout.Occurred, s.layout.Recorded = s.value(recon.OccurredAt).unit(), s.value(recon.RecordedAt).unit()
	s.layout.Version = map[family]recon.VersionKind{
		signed: recon.SignedVersion, unsigned: recon.UnsignedVersion, instant: recon.TimeVersion,
	}[s.value(recon.StatusVersion).family]
	return s, cmp.Or(s.adoptStatuses(conf.Statuses), s.chooseFinal(conf.Final), s.checkProjections())
}

// checkFit refuses a type that cannot serve its role, and says what would.
func checkFit(side recon.Side, spec recon.RoleSpec, expression Expression, t columnType, inFile bool) error {
	var needs, wrap, caveat string
	role, advised := spec.Name, expression.SQL
	switch spec.Kind {
	case recon.TimeRole:
		if t.family != instant {
			needs, wrap = "a DateTime or DateTime64", "%s"
			advised = expression.AsTime()
		}
		if t.family == text {
			caveat = "where the month comes first, as in 07/31/2026, use parseDateTime64BestEffortUSOrNull in what follows; "
		}
	case recon.VersionRole:
		if t.family != instant && (!t.integer() || t.bits > 64) {
			needs, wrap = "an integer of up to 64 bits or a time", "toInt64(%s)"
		}
	case recon.MoneyRole:
		if !t.integer() && t.family != decimalNumber && t.family != float && t.family != text {
			needs, wrap = "a number", "toDecimal128(%s, 6)"
		}
	default:
		// A float has already lost the last digits of a long ID.
		if t.family == unfit || t.family == float && spec.Kind == recon.KeyRole {
			needs, wrap = "text, an integer or a UUID", "toString(%s)"
		}
	}
	if needs == "" {
		return nil
	}
	advice := caveat + "map another column or an expression such as " + fmt.Sprintf(wrap, advised)
	if inFile && spec.Kind == recon.TimeRole {
		advice = "name the time's header with no SQL around it. If the date and the time are apart, " + config.ListAdvice(role)
	}
	if !role.Required() {
		advice += fmt.Sprintf(", or leave the role out with %s: null", role)
	}
	return recon.Usagef("%s.columns.%s: %s is %s, but the role needs %s; %s", side, role, expression.SQL, expression.Type, needs, advice)
}

// value returns a role's first expression, or the zero value if it is unmapped.
func (s *projection) value(role recon.Role) value {
	if values := s.values[role]; len(values) > 0 {
		return values[0]
	}
	return value{}
}

func (s *projection) has(role recon.Role) bool { return len(s.values[role]) > 0 }

// mapped lists the side's roles, with either kind of amount as amount_minor.
func (s *projection) mapped() recon.Roles {
	var roles recon.Roles
	for _, role := range s.roles.Names() {
		if role != recon.Amount && (s.has(role) || role == recon.AmountMinor && s.has(recon.Amount)) {
			roles = append(roles, role)
		}
	}
	return roles
}
