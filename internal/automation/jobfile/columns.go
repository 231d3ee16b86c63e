// Package jobfile is jobs and runs in spreadsheets: the columns, how a cell is parsed and formatted, and the plan that
// an import makes of a file. It needs no database.
//
// An exported job imports again as unchanged, and two jobs whose cells are equal behave alike. So an import finds what
// has changed by comparing cells.
package jobfile

import (
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// Form is the columns of an import and of an export. They are in the order of formatJobRow. Programs read an export
// by position, so a new column goes last.
var Form = spreadsheet.Form{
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
	{Name: "retry_delays", Aliases: []string{"retry after", "yeniden deneme aralıkları"}},
	{Name: "non_retryable_codes", Aliases: []string{"errors not to retry", "yeniden denenmeyecek hatalar"}},
	{Name: "ack_timeout", Aliases: []string{"answer timeout", "yanıt bekleme süresi"}},
	{Name: "max_lateness", Aliases: []string{"may be late by", "gecikme sınırı"}},
	{Name: "backlog", Aliases: []string{"birikenler"}},
	{Name: "finished", Aliases: []string{"sona erdi"}},
	{Name: "window", Aliases: []string{"daily window", "time window", "saat aralığı", "günlük saat aralığı", "zaman aralığı"}},
	importfile.Latitude,
	importfile.Longitude,
	{Name: "device_timezone", Aliases: []string{"device's time zone", "cihazın saat dilimi"}},
	{Name: "id", Incidental: true, Aliases: []string{"job id", "görev kimliği"}},
	{Name: "created_at", Incidental: true, Aliases: []string{"oluşturulma zamanı"}},
}

const noRetries = "none"
