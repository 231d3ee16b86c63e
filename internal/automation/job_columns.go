package automation

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// jobForm is the columns of an import and of an export. All but the last are in the order of spellJob.
var jobForm = spreadsheet.Form{
	{Name: "device_id", Required: true, Aliases: []string{"device", "cihaz", "cihaz no", "cihaz kimliği"}},
	{Name: "name", Required: true, Aliases: []string{"job name", "ad", "adı", "iş adı"}},
	{Name: "schedule_type", Aliases: []string{"zamanlama türü"}},
	{Name: "schedule_expr", Aliases: []string{"schedule", "schedule expression", "zamanlama"}},
	{Name: "timezone", Aliases: []string{"saat dilimi"}},
	{Name: "command_type", Aliases: []string{"command", "komut", "komut türü"}},
	{Name: "command_payload", Aliases: []string{"payload", "komut verisi"}},
	{Name: "priority", Aliases: []string{"öncelik"}},
	{Name: "valid_from", Aliases: []string{"başlangıç", "başlangıç tarihi"}},
	{Name: "valid_to", Aliases: []string{"valid until", "bitiş", "bitiş tarihi"}},
	{Name: "enabled", Aliases: []string{"etkin", "aktif"}},
	{Name: "labels", Aliases: []string{"etiketler"}},
	{Name: "retry_delays"},
	{Name: "non_retryable_codes"},
	{Name: "ack_timeout"},
	{Name: "max_lateness"},
	{Name: "backlog"},
	{Name: "finished"},
}

const (
	noRetries = "none"
	// listSeparators stand between the items of one cell.
	listSeparators = ",;\n"
)

// spellJob returns the cells from which jobCells would read the same job. Two jobs with equal cells behave alike.
func spellJob(job *automationv1.Job, zone *time.Location) []string {
	delays := strings.Join(list.Map(job.GetRetry().GetDelays(), convert.DurationText), ", ")
	if delays == "" {
		delays = noRetries
	}

	return []string{
		job.GetDeviceId(),
		job.GetName(),
		string(scheduleTypes.Decode(job.GetScheduleType())),
		job.GetScheduleExpr(),
		job.GetTimezone(),
		job.GetCommandType(),
		spellPayload(job.GetCommandPayload()),
		strconv.Itoa(int(job.GetPriority())),
		spellInstant(job.GetValidFrom(), zone),
		spellInstant(job.GetValidTo(), zone),
		strconv.FormatBool(job.GetEnabled()),
		spellLabels(job.GetLabels()),
		delays,
		spellCodes(job.GetRetry().GetNonRetryableCodes()),
		convert.DurationText(job.GetAckTimeout()),
		convert.DurationText(job.GetMaxLateness()),
		string(backlogs.Decode(job.GetBacklog())),
	}
}

// zoneOf falls back on UTC for a zone that this server cannot read. Times have their offsets, so they stay right.
func zoneOf(job *automationv1.Job) *time.Location {
	zone, err := schedule.LoadZone(job.GetTimezone())
	if err != nil {
		return time.UTC
	}

	return zone
}

func spellInstant(instant *timestamppb.Timestamp, zone *time.Location) string {
	if instant == nil {
		return ""
	}

	return spreadsheet.TimeText(instant.AsTime(), zone)
}

func spellPayload(payload *structpb.Struct) string {
	if len(payload.GetFields()) == 0 {
		return ""
	}

	return convert.JSONText(payload.AsMap())
}

// spellLabels and spellCodes resort to JSON only for what a plain list would not give back.
func spellLabels(labels map[string]string) string {
	pairs := list.Map(slices.Sorted(maps.Keys(labels)), func(key string) string { return key + "=" + labels[key] })
	plain := strings.Join(pairs, ", ")

	if read, err := parseLabels(plain); err != nil || !maps.Equal(read, labels) {
		return convert.JSONText(labels)
	}

	return plain
}

func spellCodes(codes []string) string {
	plain := strings.Join(codes, ", ")

	if read, err := parseCodes(plain); err != nil || !slices.Equal(read, codes) {
		return convert.JSONText(codes)
	}

	return plain
}
