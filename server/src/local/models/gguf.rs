//! Converting a model from huggingface.co's files into GGUF, the format that Ollama runs.
//!
//! Ollama's own conversion does not know Granite. This one knows Granite and Llama, in bfloat16. It writes 8-bit weights
//! (q8_0), which a CPU reads a prompt with faster than with smaller ones.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use half::{bf16, f16};
use serde::Deserialize;
use serde_json::Value as Json;

const ALIGNMENT: usize = 32;
/// How many weights share a scale.
const BLOCK: usize = 32;

/// The names of a layer's parts, at huggingface.co and in GGUF.
const LAYER_PARTS: [(&str, &str); 9] = [
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

#[derive(Deserialize)]
struct Config {
    model_type: String,
    num_hidden_layers: u32,
    max_position_embeddings: u32,
    hidden_size: u32,
    intermediate_size: u32,
    num_attention_heads: u32,
    num_key_value_heads: u32,
    vocab_size: u32,
    bos_token_id: u32,
    eos_token_id: u32,
    rope_theta: f32,
    rms_norm_eps: f32,
    attention_multiplier: Option<f32>,
    embedding_multiplier: Option<f32>,
    residual_multiplier: Option<f32>,
    logits_scaling: Option<f32>,
}

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    model: Vocabulary,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: BTreeMap<String, usize>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

enum Metadata {
    Count(u32),
    Real(f32),
    Flag(bool),
    Text(String),
    Texts(Vec<String>),
    Integers(Vec<i32>),
}

struct Tensor {
    name: String,
    file: PathBuf,
    start: u64,
    /// The number of rows, unless it is a single one, and their length.
    shape: Vec<usize>,
}

/// `splitter` is GGUF's name for the way in which the model's tokenizer cuts text into words.
pub(super) fn convert(folder: &Path, weights: &[PathBuf], splitter: &str, target: &Path) -> Result<()> {
    let open = |name: &str| File::open(folder.join(name)).map(BufReader::new);
    let config: Config = serde_json::from_reader(open("config.json")?)?;
    let mut metadata = config.metadata();
    metadata.extend(serde_json::from_reader::<_, Tokenizer>(open("tokenizer.json")?)?.metadata(&config, splitter)?);
    let mut tensors = Vec::new();
    for file in weights {
        tensors.extend(Tensor::all_in(file)?);
    }

    let mut out = BufWriter::new(File::create(target)?);
    out.write_all(&header(&metadata, &tensors))?;
    for tensor in &tensors {
        let position = out.stream_position()? as usize;
        out.write_all(&vec![0; position.next_multiple_of(ALIGNMENT) - position])?;
        tensor.write(&config, &mut out)?;
    }
    Ok(out.flush()?)
}

impl Config {
    fn metadata(&self) -> Vec<(String, Metadata)> {
        let counts = [
            ("block_count", self.num_hidden_layers),
            ("context_length", self.max_position_embeddings),
            ("embedding_length", self.hidden_size),
            ("feed_forward_length", self.intermediate_size),
            ("attention.head_count", self.num_attention_heads),
            ("attention.head_count_kv", self.num_key_value_heads),
            ("rope.dimension_count", self.hidden_size / self.num_attention_heads),
            ("vocab_size", self.vocab_size),
        ];
        let reals = [
            ("rope.freq_base", Some(self.rope_theta)),
            ("attention.layer_norm_rms_epsilon", Some(self.rms_norm_eps)),
            ("attention.scale", self.attention_multiplier),
            ("embedding_scale", self.embedding_multiplier),
            ("residual_scale", self.residual_multiplier),
            ("logit_scale", self.logits_scaling),
        ];
        let counts = counts.into_iter().map(|(key, count)| (key, Metadata::Count(count)));
        let reals = reals.into_iter().filter_map(|(key, real)| Some((key, Metadata::Real(real?))));
        const MOSTLY_Q8_0: u32 = 7;
        let general = [
            ("general.architecture".to_owned(), Metadata::Text(self.model_type.clone())),
            ("general.file_type".to_owned(), Metadata::Count(MOSTLY_Q8_0)),
        ];
        let own = counts.chain(reals).map(|(key, value)| (format!("{}.{key}", self.model_type), value));
        general.into_iter().chain(own).collect()
    }
}

impl Tokenizer {
    fn metadata(self, config: &Config, splitter: &str) -> Result<[(String, Metadata); 8]> {
        const NORMAL: i32 = 1;
        const CONTROL: i32 = 3;
        let ordinary = self.model.vocab.into_iter().map(|(text, id)| (id, (text, NORMAL)));
        let added = self.added_tokens.into_iter().map(|token| (token.id, (token.content, CONTROL)));
        let mut by_id = BTreeMap::new();
        by_id.extend(ordinary.chain(added));
        ensure!(by_id.keys().copied().eq(0..config.vocab_size as usize), "the tokenizer does not fit the model");
        let (tokens, kinds) = by_id.into_values().unzip();
        let merges = self.model.merges.into_iter().map(|merge| match merge {
            Merge::Joined(text) => text,
            Merge::Pair(pair) => pair.join(" "),
        });
        let entries = [
            ("model", Metadata::Text("gpt2".into())),
            ("pre", Metadata::Text(splitter.into())),
            ("tokens", Metadata::Texts(tokens)),
            ("token_type", Metadata::Integers(kinds)),
            ("merges", Metadata::Texts(merges.collect())),
            ("bos_token_id", Metadata::Count(config.bos_token_id)),
            ("eos_token_id", Metadata::Count(config.eos_token_id)),
            ("add_bos_token", Metadata::Flag(false)),
        ];
        Ok(entries.map(|(key, value)| (format!("tokenizer.ggml.{key}"), value)))
    }
}

fn length(count: usize) -> [u8; 8] {
    (count as u64).to_le_bytes()
}

fn text(text: &str) -> Vec<u8> {
    [&length(text.len()), text.as_bytes()].concat()
}

impl Metadata {
    /// GGUF's number for its type, and then the value.
    fn encode(&self) -> Vec<u8> {
        let tagged = |tag: u32, bytes: &[u8]| [&tag.to_le_bytes(), bytes].concat();
        let array =
            |tag: u32, items: Vec<Vec<u8>>| tagged(9, &[tagged(tag, &length(items.len())), items.concat()].concat());
        match self {
            Self::Count(count) => tagged(4, &count.to_le_bytes()),
            Self::Real(real) => tagged(6, &real.to_le_bytes()),
            Self::Flag(flag) => tagged(7, &[u8::from(*flag)]),
            Self::Text(value) => tagged(8, &text(value)),
            Self::Texts(values) => array(8, values.iter().map(|value| text(value)).collect()),
            Self::Integers(values) => array(5, values.iter().map(|value| value.to_le_bytes().into()).collect()),
        }
    }
}

fn header(metadata: &[(String, Metadata)], tensors: &[Tensor]) -> Vec<u8> {
    const VERSION: u32 = 3;
    const F32: u32 = 0;
    const Q8_0: u32 = 8;
    let mut bytes = [b"GGUF", &VERSION.to_le_bytes()[..], &length(tensors.len()), &length(metadata.len())].concat();
    bytes.extend(metadata.iter().flat_map(|(key, value)| [text(key), value.encode()].concat()));
    let mut offset = 0;
    for tensor in tensors {
        let weights: usize = tensor.shape.iter().product();
        let (kind, size) = if tensor.is_matrix() { (Q8_0, weights / BLOCK * (2 + BLOCK)) } else { (F32, weights * 4) };
        bytes.extend(text(&tensor.name));
        bytes.extend((tensor.shape.len() as u32).to_le_bytes());
        bytes.extend(tensor.shape.iter().rev().flat_map(|&extent| length(extent)));
        bytes.extend(kind.to_le_bytes());
        bytes.extend(length(offset));
        offset += size.next_multiple_of(ALIGNMENT);
    }
    bytes
}

impl Tensor {
    /// A safetensors file is the length of its index, the index in JSON, and the weights.
    fn all_in(path: &Path) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct Entry {
            dtype: String,
            shape: Vec<usize>,
            data_offsets: [u64; 2],
        }
        let (mut file, mut index_length) = (BufReader::new(File::open(path)?), [0; 8]);
        file.read_exact(&mut index_length)?;
        let index_length = u64::from_le_bytes(index_length);
        let mut index: BTreeMap<String, Json> = serde_json::from_reader(file.take(index_length))?;
        index.remove("__metadata__");
        let tensor = |(name, entry): (String, Json)| {
            let Entry { dtype, shape, data_offsets } = serde_json::from_value(entry)?;
            ensure!(dtype == "BF16", "{name} is {dtype}");
            Ok(Self {
                name: gguf_name(&name)?,
                file: path.to_owned(),
                start: 8 + index_length + data_offsets[0],
                shape,
            })
        };
        index.into_iter().map(tensor).collect()
    }

    fn is_matrix(&self) -> bool {
        self.shape.len() == 2
    }

    fn write(&self, config: &Config, out: &mut impl Write) -> Result<()> {
        let (rows, width) = if self.is_matrix() { (self.shape[0], self.shape[1]) } else { (1, self.shape[0]) };
        let is_rotary = self.name.ends_with("attn_q.weight") || self.name.ends_with("attn_k.weight");
        let head = (config.hidden_size / config.num_attention_heads) as usize;
        let (file, mut bytes) = (File::open(&self.file)?, vec![0; 2 * width]);
        for row in 0..rows {
            // In each head, GGUF has the two rows of a rotary pair side by side, and the source has them half a head apart.
            let source = if is_rotary { row - row % head + row % head / 2 + row % 2 * head / 2 } else { row };
            file.read_exact_at(&mut bytes, self.start + (2 * width * source) as u64)?;
            let weights: Vec<f32> =
                bytes.as_chunks().0.iter().map(|&pair| bf16::from_le_bytes(pair).to_f32()).collect();
            match self.is_matrix() {
                true => weights.as_chunks().0.iter().try_for_each(|block| out.write_all(&quantise(block)))?,
                false => weights.iter().try_for_each(|weight| out.write_all(&weight.to_le_bytes()))?,
            }
        }
        Ok(())
    }
}

/// A scale, and each weight as a multiple of it.
fn quantise(weights: &[f32; BLOCK]) -> [u8; 2 + BLOCK] {
    let scale = weights.iter().fold(0.0_f32, |largest, weight| largest.max(weight.abs())) / 127.0;
    let (mut block, inverse) = ([0; 2 + BLOCK], if scale == 0.0 { 0.0 } else { 1.0 / scale });
    block[..2].copy_from_slice(&f16::from_f32(scale).to_le_bytes());
    for (byte, weight) in block[2..].iter_mut().zip(weights) {
        *byte = ((weight * inverse).round() as i8).cast_unsigned();
    }
    block
}

fn gguf_name(name: &str) -> Result<String> {
    let unknown = || format!("the tensor {name} is unknown");
    let inner = name.strip_prefix("model.").and_then(|rest| rest.strip_suffix(".weight")).with_context(unknown)?;
    let part = match inner.strip_prefix("layers.").and_then(|rest| rest.split_once('.')) {
        Some((layer, part)) => {
            format!("blk.{layer}.{}", LAYER_PARTS.iter().find(|(known, _)| *known == part).with_context(unknown)?.1)
        }
        None if inner == "embed_tokens" => "token_embd".to_owned(),
        None if inner == "norm" => "output_norm".to_owned(),
        None => bail!(unknown()),
    };
    Ok(part + ".weight")
}
