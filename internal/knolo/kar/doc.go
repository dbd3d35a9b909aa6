// Package kar does the work of Knolo's evidence-check tools, without I/O.
//
// A [Graph] ties the objects of one image to concepts. [Evaluate] walks it from
// some of those concepts, sorts the objects that it meets into five frontiers,
// and picks a few that meet a plan's checklist. [VerifyResult] and
// [VerifyDossier] compare a saved result with a fresh evaluation, and
// [VerifyTrace] replays a trace of Knolo's Cortex library.
//
// Every result is hashed, and the digests must be Knolo's. So each order, count
// and fixed string here is part of a format, and strings are JavaScript's: they
// may hold lone surrogates, and they sort by UTF-16 code units (see package jcs).
package kar
