"""Results as FHIR and HL7."""
