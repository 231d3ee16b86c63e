package webhook

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
)

// Why a URL is refused. Neither quotes it.
var (
	ErrNotAURL   = errors.New("is not an http or https URL with a host, as in https://example.org/hooks/dakik")
	ErrForbidden = errors.New("names a link-local, multicast, unspecified or cloud metadata address, which is never a receiver's")
)

var (
	forbiddenRanges = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("255.255.255.255/32"),
		// The metadata services that are not link-local.
		netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
		netip.MustParsePrefix("fd20:ce::254/128"),   // Google Cloud
		netip.MustParsePrefix("168.63.129.16/32"),   // Azure
		netip.MustParsePrefix("100.100.100.200/32"), // Alibaba Cloud
		netip.MustParsePrefix("192.0.0.192/32"),     // Oracle Cloud
	}

	// An address in these ranges ends with the IPv4 address that it stands for.
	ipv4Carriers = []netip.Prefix{
		netip.MustParsePrefix("::/96"), netip.MustParsePrefix("64:ff9b::/96"), netip.MustParsePrefix("64:ff9b:1::/48"),
	}

	// Some resolvers read a host that ends with a number, such as 0x7f.1, as an address.
	endsWithNumber = regexp.MustCompile(`(?i)(^|\.)(\d+|0x[0-9a-f]*)\.?$`)
)

// CheckURL refuses what is no webhook's URL. It looks up no name: a name's addresses are checked at each connection.
func CheckURL(text string) error {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ErrNotAURL
	}

	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return ErrNotAURL
	}

	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return checkAddress(address)
	}

	if endsWithNumber.MatchString(parsed.Hostname()) {
		return ErrNotAURL
	}

	return nil
}

// checkAddress allows loopback and private addresses, since a receiver is often on the same premises.
func checkAddress(address netip.Addr) error {
	address = address.WithZone("").Unmap()

	within := func(ranges []netip.Prefix) bool {
		return slices.ContainsFunc(ranges, func(each netip.Prefix) bool { return each.Contains(address) })
	}

	if !address.IsLoopback() && within(ipv4Carriers) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}

	if address.IsLinkLocalUnicast() || address.IsMulticast() || within(forbiddenRanges) {
		return ErrForbidden
	}

	return nil
}
