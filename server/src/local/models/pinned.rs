//! The models that Abiline can get from huggingface.co, each pinned to a revision and to its files' SHA-256.

pub(super) struct PinnedModel {
    pub name: &'static str,
    pub revision: &'static str,
    pub files: &'static [(&'static str, &'static str)],
    /// GGUF's name for the way in which its tokenizer cuts text into words.
    pub splitter: &'static str,
    /// In Ollama's syntax.
    pub template: &'static str,
}

pub(super) const GRANITE: PinnedModel = PinnedModel {
    name: "ibm-granite/granite-3.3-2b-instruct",
    revision: "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    files: &[
        ("config.json", "9202d328d8368958aab7dad89a8e6aa35c250b3a2eedd2d8850ee0bcceca65f6"),
        ("tokenizer.json", "91168e938f05796aa6dcca7e485e4b30ab52785320c7a6391ecef86e6c84681e"),
        ("model-00001-of-00002.safetensors", "12880d33c0ad4726af5cf8c07406905f9b496253c58ee46f52be8bde8ccf2254"),
        ("model-00002-of-00002.safetensors", "a8757c5bf7627933e7fddbd9bab0533491b4dc0962820e0617f356ca1a379ffa"),
    ],
    splitter: "refact",
    template: "{{ range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}\
               {{ if .ToolCalls }}<|tool_call|>[{{ range $place, $call := .ToolCalls }}{{ if $place }}, {{ end }}\
               {\"name\": \"{{ $call.Function.Name }}\", \"arguments\": {{ $call.Function.Arguments }}}{{ end }}]{{ end }}\
               {{ if and $.Tools (eq .Role \"system\") }}\n\nTo use a tool, respond only in this form: \
               <|tool_call|>[{\"name\": \"the_tool\", \"arguments\": {...}}]<|end_of_text|>\n\
               <|start_of_role|>available_tools<|end_of_role|>[{{ range $place, $tool := $.Tools }}\
               {{ if $place }}, {{ end }}{{ json $tool.Function }}{{ end }}]{{ end }}\
               <|end_of_text|>\n{{ end }}<|start_of_role|>assistant<|end_of_role|>",
};

const SMOLLM2_TOKENIZER: (&str, &str) =
    ("tokenizer.json", "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c");

const SMOLLM2: PinnedModel = PinnedModel {
    name: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    revision: "31b70e2e869a7173562077fd711b654946d38674",
    files: &[
        ("config.json", "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea"),
        SMOLLM2_TOKENIZER,
        ("model.safetensors", "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"),
    ],
    splitter: "smollm",
    template: "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n",
};

/// Too small to be right, and quick to test with.
const SMOLLM2_TINY: PinnedModel = PinnedModel {
    name: "HuggingFaceTB/SmolLM2-135M-Instruct",
    revision: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    files: &[
        ("config.json", "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"),
        SMOLLM2_TOKENIZER,
        ("model.safetensors", "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"),
    ],
    ..SMOLLM2
};

impl PinnedModel {
    pub fn named(name: &str) -> Option<&'static Self> {
        [&GRANITE, &SMOLLM2, &SMOLLM2_TINY].into_iter().find(|model| model.name.eq_ignore_ascii_case(name))
    }
}
