package cause

import (
	"slices"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/list"
)

// Audience is what one caller or subscription sees of the alerts.
type Audience struct {
	Causes []Cause
	// Scope narrows the items of the causes that have devices.
	Scope    scope.Scope
	Language notificationv1.Language
}

// ForCaller lets a caller see the alerts about what they may read. HasAny reports whether they have one of some roles.
func ForCaller(hasAny func([]apiv1.Role) bool, limit scope.Scope, language notificationv1.Language) Audience {
	return Audience{Scope: limit, Language: language, Causes: list.Filter(All(), func(c Cause) bool {
		return hasAny(append(c.Acknowledgers(), apiv1.Role_ROLE_VIEWER)) && (!limit.Limited() || c.HasDevices())
	})}
}

// ForSubscription sends one that is limited to some devices an alert about none only if it names the kind.
func ForSubscription(kinds []adminv1.AlertKind, limit scope.Scope, language notificationv1.Language) Audience {
	return Audience{Scope: limit, Language: language, Causes: list.Filter(All(), func(c Cause) bool {
		return slices.Contains(kinds, c.Kind()) || len(kinds) == 0 && (!limit.Limited() || c.HasDevices())
	})}
}

// Acknowledgers are the roles that may act on the cause's alerts.
func (c Cause) Acknowledgers() []apiv1.Role {
	if c.Kind() == adminv1.AlertKind_ALERT_KIND_MAIL {
		return []apiv1.Role{apiv1.Role_ROLE_ADMIN, apiv1.Role_ROLE_MAIL_ADMIN, apiv1.Role_ROLE_APPROVER}
	}

	return []apiv1.Role{apiv1.Role_ROLE_ADMIN, apiv1.Role_ROLE_OPERATOR}
}

// Sees reports whether the audience sees any of a cause's alerts.
func (a Audience) Sees(c Cause) bool {
	return slices.Contains(a.Causes, c)
}

// ScopeOf is the limit on the items of a cause.
func (a Audience) ScopeOf(c Cause) scope.Scope {
	if !c.HasDevices() {
		return nil
	}

	return a.Scope
}
