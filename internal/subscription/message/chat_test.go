package message_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/subscription/message"
)

func opening(summary string) message.Message {
	return message.Message{PanelURL: "https://dakik.example.org/", Events: []*adminv1.AlertEvent{
		{Type: "alert.opened.v1", Alert: &adminv1.Alert{Summary: summary, Path: "/alerts/1"}},
	}}
}

func TestADevicesTextStaysTextInAChat(t *testing.T) {
	for written, want := range map[string]string{
		"100.000 cihaz: vana-ş1 (NO_WATER), 06:00": "100.000 cihaz: vana-ş1 (NO_WATER), 06:00",
		"@channel <!here> &#64;all ~town":          "＠channel ＜!here＞ ＆＃64;all ～town",
		"[a](http://b.example) www.b.example":      "［a］(http：//b․example) www․b․example",
		"*a* _b_ `c` :tada: |d|":                   "＊a＊ ＿b＿ ｀c｀ ：tada: ｜d｜",
		"a\n# b\u202ec":                            "a ＃ bc",
	} {
		body, err := opening(written).Chat("https://chat.example.org/hooks/1")
		require.NoError(t, err)

		var got map[string]string

		require.NoError(t, json.Unmarshal(body, &got))
		assert.Equal(t, map[string]string{"text": "Warning: " + want + ". https://dakik.example.org/alerts/1"}, got)
	}
}

func TestTeamsGetsACard(t *testing.T) {
	body, err := opening("1 silent device: pump-1").Chat("https://a.b.environment.api.powerplatform.com:443/powerautomate")
	require.NoError(t, err)

	assert.JSONEq(t, `{"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": {
		"type": "AdaptiveCard", "version": "1.2", "body": [{"type": "TextBlock", "wrap": true,
			"text": "Warning: 1 silent device: pump-1. [Open in the panel](https://dakik.example.org/alerts/1)"}]}}]}`, string(body))
}
