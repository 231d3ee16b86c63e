package automation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/device"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// maxNamed is how many wrong names a refusal explains, and how many near matches it offers for each.
	maxNamed = 3
	// maxEdits is how many typing mistakes a near match may be away, besides letter case.
	maxEdits = 2
)

// explainEmptyHold returns the refusal of a hold that covers nothing, or names an unknown device.
func (s *Service) explainEmptyHold(ctx context.Context, message *automationv1.Hold) error {
	field, cause, err := s.explainEmpty(ctx, "a hold", message.GetDeviceIds(), message.GetLabels())
	if err != nil {
		return err
	}

	return apierror.Under("hold", apierror.Field(apiv1.ErrorReason_ERROR_REASON_HOLD_COVERS_NOTHING, field, "%s; no hold was created", cause))
}

// explainEmpty says what is wrong with the devices of a hold or an adjustment or, if it names none, with its labels.
func (s *Service) explainEmpty(ctx context.Context, kind string, deviceIDs []string, labels map[string]string) (field, cause string, err error) {
	if len(deviceIDs) > 0 {
		causes, err := s.explainDevices(ctx, kind, deviceIDs)

		return "device_ids", strings.Join(causes, "; "), err
	}

	causes, err := s.explainLabels(ctx, labels)

	return "labels", strings.Join(causes, "; "), err
}

func (s *Service) explainLabels(ctx context.Context, labels map[string]string) (causes []string, err error) {
	used, err := store.LabelsInUse(ctx, s.db, scope.From(ctx), s.now())

	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if label := key + "=" + labels[key]; !slices.Contains(used, label) && len(causes) < maxNamed {
			causes = append(causes, "no device or job has the label "+label+nearMatches(label, used))
		}
	}

	if len(causes) == 0 {
		causes = []string{"each of these labels is in use, but no device has them all, on itself and one of its jobs"}
	}

	return causes, err
}

func (s *Service) explainDevices(ctx context.Context, kind string, deviceIDs []string) (causes []string, err error) {
	query := s.db.Device.Query()
	if limit := scope.From(ctx); limit.Limited() {
		query.Where(postgres.Contains(device.FieldLabels, map[string]string(limit)))
	}

	rows, err := query.Select(device.FieldAddress).All(ctx)
	known := list.Map(rows, func(row *ent.Device) string { return row.ID })
	slices.Sort(known)

	for _, id := range list.Distinct(deviceIDs) {
		if _, found := slices.BinarySearch(known, id); found {
			continue
		}

		if len(causes) == maxNamed {
			return append(causes, "more are unknown"), err
		}

		if owner := slices.IndexFunc(rows, func(row *ent.Device) bool { return row.Address == id }); owner >= 0 {
			causes = append(causes, fmt.Sprintf("%s is the address of device %s, and %s names ids", id, rows[owner].ID, kind))
		} else {
			causes = append(causes, "there is no device "+id+nearMatches(id, known))
		}
	}

	if len(causes) == 0 {
		causes = []string{"each of these devices is retired"}
	}

	return causes, err
}

// nearMatches offers the nearest few of the known names, or nothing if none is near.
func nearMatches(wrong string, known []string) string {
	edits := map[string]int{}

	for _, name := range known {
		if distance := levenshtein.Distance(strings.ToLower(wrong), strings.ToLower(name), nil); distance <= maxEdits {
			edits[name] = distance
		}
	}

	near := slices.SortedFunc(maps.Keys(edits), func(a, b string) int { return cmp.Or(cmp.Compare(edits[a], edits[b]), cmp.Compare(a, b)) })
	if len(near) == 0 {
		return ""
	}

	near = list.Filter(near, func(name string) bool { return edits[name] == edits[near[0]] })

	return " (did you mean " + strings.Join(near[:min(len(near), maxNamed)], " or ") + "?)"
}
